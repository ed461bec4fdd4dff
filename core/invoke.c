/* Checks a call's outputs, lines its inputs up with them, and hands over to the backend. */
#include "core/arguments.h"
#include "core/flat.h"
#include "core/overlap.h"
#include "core/request.h"
#include "core/staging.h"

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
        OC_TRY(oc_check_differentiable(context, oc_call_x(call)));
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

/* An input that `lines_up` with the first output may be the very same view. */
static oc_status stage(oc_context *context, oc_staging *staging, const oc_call *call,
                       oc_view *input, bool lines_up)
{
    const oc_view *outputs = call->gradient_count ? call->gradients : &call->out;
    if (!lines_up || !oc_view_identical(input, outputs))
        OC_TRY(oc_stage(context, staging, input, outputs));
    return call->gradient_count > 1 ? oc_stage(context, staging, input, &outputs[1]) : OC_OK;
}

static void spread_index(oc_call *call)
{
    const oc_view *given = oc_call_given_index(call);
    oc_view *index = &call->index;
    index->data = given->data;
    index->dtype = given->dtype;
    for (int axis = 0; axis < index->rank; axis++) {
        int own = given->rank == index->rank ? axis : axis == call->axis ? 0 : -1;
        index->axes[axis].stride = own >= 0 && index->count > 0 ? given->axes[own].stride : 0;
    }
}

/* A fill ignores repeats, and an index of stride 0 can have more than any loop would finish. */
static void drop_endless_repeats(oc_view *index)
{
    if (index->count > 1 && index->axes[0].stride == 0)
        index->count = index->axes[0].length = 1;
}

static oc_status stage_inputs(oc_context *context, oc_staging *staging, oc_call *call)
{
    const oc_signature *signature = call->signature;
    bool is_map = signature->driver == OC_DRIVER_MAP, is_gradient = call->gradient_count > 0;
    bool has_indexed_shape = signature->driver == OC_DRIVER_GATHER;
    for (int i = 0; signature->operands[i].name; i++) {
        oc_role role = signature->operands[i].role;
        if (role == OC_ROLE_AXIS || role == OC_ROLE_DTYPE || role == OC_ROLE_FUNCTION)
            continue;
        if (is_map || role == OC_ROLE_SOURCE)
            oc_view_broadcast(&call->operands[i], is_map ? &call->out : &call->index);
        has_indexed_shape |= role == OC_ROLE_SOURCE;
        bool is_read = is_map || !is_gradient || i == oc_find_index(signature);
        if (is_read && !call->is_number[i])
            OC_TRY(stage(context, staging, call, &call->operands[i],
                         is_map || (i == signature->target && !has_indexed_shape)));
    }
    if (has_indexed_shape)
        spread_index(call);
    else if (!is_map)
        drop_endless_repeats(&call->operands[oc_find_index(signature)]);
    return is_gradient
               ? stage(context, staging, call, &call->out, signature->driver != OC_DRIVER_GATHER)
               : OC_OK;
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
    oc_staging staging;
    staging.count = 0;
    oc_status status = stage_inputs(context, &staging, &call);
    if (status == OC_OK)
        status = context->backend->run(context, &call);
    return oc_staging_release(context, &staging, status);
}
