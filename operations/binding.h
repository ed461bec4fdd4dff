/* From the port interface's tagged arguments to the library's. */
#ifndef OPERATIONS_BINDING_H
#define OPERATIONS_BINDING_H

#include "core/signature.h"
#include "opconform.h"
#include "opconform_port.h"

/* NULL unless that argument is a tensor. The library refuses NULL. */
static inline const DLTensor *tensor_argument(const oc_port_call *call, int position)
{
    return position < call->argument_count ? call->arguments[position]->tensor : NULL;
}

/* Makes the call on the library, whatever its operation. */
oc_status bind_call(oc_context *context, const oc_signature *signature, oc_form form,
                    oc_port_call *call);

/* Asks for a result with the shape and dtype of `like`. NULL if that is NULL. */
static inline const DLTensor *output_like(oc_port_call *call, int position, const DLTensor *like)
{
    return like ? call->output(call, position, like->dtype, like->ndim, like->shape) : NULL;
}

#endif
