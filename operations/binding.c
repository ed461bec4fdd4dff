#include "operations/binding.h"

#include "core/request.h"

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
        if (oc_broadcasts(signature->operands[i].role) && tensor_argument(call, i))
            broadcast_with(&result, tensor_argument(call, i));
    if (signature->driver == OC_DRIVER_GATHER) {
        const DLTensor *index = tensor_argument(call, oc_find_index(signature));
        int64_t axis = request->operands[oc_find_role(signature, OC_ROLE_AXIS)].as.integer;
        axis += axis < 0 ? x->ndim : 0;
        if (index && axis >= 0 && axis < x->ndim && (index->ndim == 1 || index->ndim == x->ndim))
            shape[axis] = index->shape[index->ndim > 1 ? axis : 0];
    }
    if (signature->gives_bool)
        result.dtype = (DLDataType){OC_DL_BOOL, 8, 1};
    return output_like(call, 0, &result);
}

oc_status bind_call(oc_context *context, const oc_signature *signature, oc_form form,
                    oc_port_call *call)
{
    oc_request request = {.signature = signature, .form = form};
    int count = read_operands(&request, call);
    const DLTensor *x = tensor_argument(call, signature->target);
    if (x && form == OC_FORM_PLAIN)
        request.outputs[0] = ask_for_result(&request, call, x);
    if (x && form == OC_FORM_GRADIENT) {
        request.dout = tensor_argument(call, count);
        for (int i = 0, position; (position = oc_find_differentiable(signature, i)) >= 0; i++) {
            const DLTensor *own = tensor_argument(call, position);
            request.outputs[i] =
                own ? call->output(call, i, x->dtype, own->ndim, own->shape) : NULL;
        }
    }
    return oc_invoke(context, &request);
}
