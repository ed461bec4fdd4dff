/* A call's tensors, for the ports that copy memory. */
#ifndef BACKENDS_BINDING_H
#define BACKENDS_BINDING_H

#include "opconform_port.h"

/* NULL unless that argument is a tensor. */
static inline const DLTensor *tensor_argument(const oc_port_call *call, int position)
{
    return position < call->argument_count ? call->arguments[position]->tensor : NULL;
}

/* Asks for a result with the shape and dtype of `like`. NULL if that is NULL. */
static inline const DLTensor *output_like(oc_port_call *call, int position, const DLTensor *like)
{
    return like ? call->output(call, position, like->dtype, like->ndim, like->shape) : NULL;
}

#endif
