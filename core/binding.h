/* Operations by name, with the port interface's tagged arguments. The shared library exports
 * oc_private_* for the Python package that it ships in, and for nobody else. */
#ifndef OC_CORE_BINDING_H
#define OC_CORE_BINDING_H

#include "core/operations.h"
#include "opconform.h"
#include "opconform_port.h"

/* The operation that has a form of that name, and which form it is. NULL if there is none. */
const oc_signature *oc_find_signature(const char *name, oc_form *form);

/* OC_ERROR_UNSUPPORTED if the backend lacks the operation, even for a call that it would refuse. */
OC_API oc_status oc_private_call(oc_context *context, oc_port_call *call);

/* Writes the names of its forms, and each operand with what it takes and its gradient:
 * "abs abs_ abs_grad ;x tensor dx". False past the last public operation. */
OC_API bool oc_private_describe(int id, char text[512]);

#endif
