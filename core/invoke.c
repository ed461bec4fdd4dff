/* Checks a call's outputs, and hands over to the backend. */
#include "core/arguments.h"
#include "core/flat.h"
#include "core/request.h"

/* False if the full checks must decide. */
static bool recognise_flat_call(oc_context *context, const oc_request *request, oc_call *call)
{
    const oc_signature *signature = request->signature;
    if (!context || request->form == OC_FORM_GRADIENT || signature->gives_bool)
        return false;
    const DLTensor *tensors[1 + OC_MOST_OPERANDS];
    oc_view *views[1 + OC_MOST_OPERANDS] = {&call->out};
    int count = 0;
    for (; signature->operands[count].name; count++) {
        if (signature->operands[count].role > OC_ROLE_DATA_OR_VALUE ||
            request->operands[count].kind != OC_OPERAND_TENSOR)
            return false;
        tensors[1 + count] = request->operands[count].as.tensor;
        views[1 + count] = &call->operands[count];
        call->is_number[count] = false;
    }
    tensors[0] = request->form == OC_FORM_PLAIN ? request->outputs[0]
                                                : request->operands[signature->target].as.tensor;
    call->signature = signature;
    call->form = request->form;
    context->operation = signature->names[request->form];
    return oc_flatten(context, 1 + count, tensors, views) && call->out.dtype->id != OC_BOOL &&
           (int)call->out.dtype->id >= (int)signature->domain;
}

static oc_status check_result(oc_context *context, const oc_request *request, oc_call *call)
{
    const oc_signature *signature = call->signature;
    oc_view like;
    oc_view_assign(&like, &call->out);
    if (call->form == OC_FORM_GRADIENT) {
        const oc_dtype *dtype = oc_call_x(call)->dtype;
        if (!oc_is_float(dtype))
            return OC_REFUSE(context, "x has dtype %s, but only floats have gradients",
                             dtype->name);
        return oc_check_input_like(context, "dout", request->dout, &like, &call->out);
    }
    if (call->form == OC_FORM_IN_PLACE)
        return oc_check_output(context, signature->operands[signature->target].name,
                               request->operands[signature->target].as.tensor, &like, &call->out);
    return oc_check_output(context, "out", request->outputs[0], &like, &call->out);
}

static void pad_rank(oc_view *view, int rank)
{
    int added = rank - view->rank;
    for (int axis = rank - 1; axis >= 0; axis--)
        view->axes[axis] = axis >= added ? view->axes[axis - added] : (struct oc_axis){1, 0};
    view->rank = rank;
}

/* The second gradient is optional. */
static oc_status check_gradients(oc_context *context, const oc_request *request, oc_call *call)
{
    const oc_signature *signature = call->signature;
    const char *first = signature->operands[signature->target].gradient;
    OC_TRY(oc_check_output(context, first, request->outputs[0], oc_call_x(call), call->gradients));
    call->gradient_count = 1;
    if (request->outputs[1]) {
        int position = oc_find_differentiable(signature, 1);
        const char *name = signature->operands[position].gradient;
        if (request->operands[position].kind != OC_OPERAND_TENSOR)
            return OC_REFUSE(context, "%s must be NULL, because a number has no gradient", name);
        OC_TRY(oc_check_output(context, name, request->outputs[1], &call->operands[position],
                               &call->gradients[1]));
        OC_TRY(oc_check_apart(context, name, &call->gradients[1], first, call->gradients));
        call->gradient_count = 2;
    }
    for (int i = 0; i < call->gradient_count; i++)
        pad_rank(&call->gradients[i], call->out.rank);
    return OC_OK;
}

oc_status oc_invoke(oc_context *context, const oc_request *request)
{
    oc_call call;
    call.gradient_count = 0;
    if (recognise_flat_call(context, request, &call))
        return context->backend->run(context, &call);

    OC_TRY(oc_check_operands(context, request, &call));
    OC_TRY(check_result(context, request, &call));
    if (call.form == OC_FORM_GRADIENT)
        OC_TRY(check_gradients(context, request, &call));
    return oc_run_staged(context, &call);
}
