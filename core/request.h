/* A call as the caller gives it, and the one way from there to a backend. */
#ifndef OC_CORE_REQUEST_H
#define OC_CORE_REQUEST_H

#include "core/context.h"

typedef struct {
    const oc_signature *signature;
    oc_form form;
    oc_operand operands[OC_MOST_OPERANDS]; /* By position. A dtype and a function are below. */
    DLDataType dtype;
    oc_function function;
    unsigned flags; /* Of apply. */
    const DLTensor *dout;
    const DLTensor *outputs[OC_MOST_GRADIENTS]; /* The result, or the gradients. None in place. */
} oc_request;

oc_status oc_invoke(oc_context *context, const oc_request *request);

/* Checks the operands alone. It sets those of `call`, and the shape and dtype of its `out`. */
oc_status oc_check_operands(oc_context *context, const oc_request *request, oc_call *call);

/* Runs a checked call, after copying away the inputs that overlap its outputs. */
oc_status oc_run_staged(oc_context *context, oc_call *call);

/* The shape that `view` and `other` broadcast to, in place of the first. False if there is none. */
bool oc_broadcast_together(oc_view *view, const oc_view *other);

#endif
