/* From the port interface's tagged arguments to the library's. */
#ifndef OPERATIONS_BINDING_H
#define OPERATIONS_BINDING_H

#include "opconform.h"
#include "opconform_port.h"

/* NULL unless that argument is a tensor. The library refuses NULL. */
static inline const DLTensor *tensor_argument(const oc_port_call *call, int position)
{
    return position < call->argument_count ? call->arguments[position]->tensor : NULL;
}

static inline oc_operand operand_argument(const oc_port_call *call, int position)
{
    if (position >= call->argument_count)
        return oc_tensor(NULL);
    const oc_port_argument *a = call->arguments[position];
    if (a->kind == OC_PORT_BOOL)
        return oc_bool(a->integer);
    if (a->kind == OC_PORT_INT)
        return oc_int(a->integer);
    if (a->kind == OC_PORT_FLOAT)
        return oc_float(a->real);
    return oc_tensor(a->tensor);
}

/* Asks for a result with the shape and dtype of `like`. NULL if that is NULL. */
static inline const DLTensor *output_like(oc_port_call *call, int position, const DLTensor *like)
{
    return like ? call->output(call, position, like->dtype, like->ndim, like->shape) : NULL;
}

#endif
