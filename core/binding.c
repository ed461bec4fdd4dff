#include "core/binding.h"

#include "core/request.h"

#include <stdio.h>

const oc_signature *oc_find_signature(const char *name, oc_form *form)
{
    for (const oc_signature *const *each = oc_signatures; *each; each++)
        for (*form = 0; *form < OC_FORM_COUNT; ++*form)
            if ((*each)->names[*form] && *(*each)->names[*form] == *name &&
                strcmp((*each)->names[*form], name) == 0)
                return *each;
    return NULL;
}

/* NULL unless that argument is a tensor whose shape can be worked with. */
static const DLTensor *shaped_argument(const oc_port_call *call, int position)
{
    const DLTensor *t = position < call->argument_count ? call->arguments[position]->tensor : NULL;
    return t && t->ndim <= OC_MAX_RANK ? t : NULL;
}

static oc_operand operand_of(const oc_port_argument *a)
{
    if (a->kind == OC_PORT_BOOL)
        return oc_bool(a->integer);
    if (a->kind == OC_PORT_INT)
        return oc_int(a->integer);
    return a->kind == OC_PORT_FLOAT ? oc_float(a->real) : oc_tensor(a->tensor);
}

/* Returns how many operands there are. */
static int read_operands(oc_request *request, const oc_port_call *call)
{
    int count = 0;
    for (; request->signature->operands[count].name; count++) {
        const oc_port_argument *a =
            count < call->argument_count ? call->arguments[count] : &(oc_port_argument){0};
        request->operands[count] = operand_of(a);
        request->flags |= a->needs_grad ? OC_APPLY_NEEDS_GRAD : 0;
        if (a->kind == OC_PORT_DTYPE)
            request->dtype = a->dtype;
        if (a->function)
            request->function =
                (oc_function){a->function->element, a->function->block, a->function->user};
    }
    return count;
}

static void broadcast_with(DLTensor *result, const DLTensor *other)
{
    int rank = other->ndim > result->ndim ? other->ndim : result->ndim;
    for (int from_end = 1; from_end <= rank; from_end++) {
        int64_t own = from_end <= result->ndim ? result->shape[result->ndim - from_end] : 1;
        result->shape[rank - from_end] =
            own == 1 && from_end <= other->ndim ? other->shape[other->ndim - from_end] : own;
    }
    result->ndim = rank;
}

/* It is right for a valid call. The library refuses any other before it looks at the output. */
static const DLTensor *ask_for_result(const oc_request *request, oc_port_call *call,
                                      const DLTensor *x)
{
    const oc_signature *signature = request->signature;
    int64_t shape[OC_MAX_RANK];
    DLTensor result = {.shape = shape, .dtype = request->dtype.lanes ? request->dtype : x->dtype};
    broadcast_with(&result, x);
    for (int i = 0; signature->operands[i].name && !signature->keeps_shape; i++)
        if (oc_broadcasts(signature->operands[i].role) && shaped_argument(call, i))
            broadcast_with(&result, shaped_argument(call, i));
    if (signature->driver == OC_DRIVER_GATHER) {
        const DLTensor *index = shaped_argument(call, oc_find_index(signature));
        int64_t axis = request->operands[oc_find_role(signature, OC_ROLE_AXIS)].as.integer;
        axis += axis < 0 ? x->ndim : 0;
        if (index && axis >= 0 && axis < x->ndim && (index->ndim == 1 || index->ndim == x->ndim))
            shape[axis] = index->shape[index->ndim > 1 ? axis : 0];
    }
    if (signature->gives_bool)
        result.dtype = (DLDataType){OC_DL_BOOL, 8, 1};
    return call->output(call, 0, result.dtype, result.ndim, shape);
}

oc_status oc_private_call(oc_context *context, oc_port_call *call)
{
    oc_form form;
    const oc_signature *signature = oc_find_signature(call->operation, &form);
    if (!signature) {
        const oc_backend *backend = context->backend;
        context->operation = backend->name;
        return backend->run_by_name ? backend->run_by_name(context, call)
                                    : oc_refuse_operation(context, call->operation);
    }
    oc_request request = {.signature = signature, .form = form};
    int count = read_operands(&request, call);
    const DLTensor *x = shaped_argument(call, signature->target);
    if (x && form == OC_FORM_PLAIN)
        request.outputs[0] = ask_for_result(&request, call, x);
    if (x && form == OC_FORM_GRADIENT) {
        request.dout = count < call->argument_count ? call->arguments[count]->tensor : NULL;
        for (int i = 0, position; (position = oc_find_differentiable(signature, i)) >= 0; i++) {
            const DLTensor *own = shaped_argument(call, position);
            request.outputs[i] =
                own ? call->output(call, i, x->dtype, own->ndim, own->shape) : NULL;
        }
    }
    return oc_invoke(context, &request);
}

static const char *what_it_takes(const oc_parameter *p)
{
    if (p->role == OC_ROLE_AXIS)
        return p->has_second_form ? "operand" : "int";
    if (p->role == OC_ROLE_DTYPE || p->role == OC_ROLE_FUNCTION)
        return p->role == OC_ROLE_DTYPE ? "dtype" : "function";
    return oc_may_be_number(p->role) ? "operand" : p->has_second_form ? "indices" : "tensor";
}

bool oc_private_describe(int id, char text[512])
{
    const oc_signature *signature = oc_signatures[id];
    if (!signature)
        return false;
    for (oc_form form = 0; form < OC_FORM_COUNT; form++)
        if (signature->names[form])
            text += sprintf(text, "%s ", signature->names[form]);
    for (const oc_parameter *p = signature->operands; p->name; p++)
        text +=
            sprintf(text, ";%s %s %s", p->name, what_it_takes(p), p->gradient ? p->gradient : "");
    return true;
}
