/* Lines a call's inputs up with its outputs. One that overlaps an output is copied first. */
#include "core/overlap.h"
#include "core/request.h"

#include <stdlib.h>

typedef struct {
    int count;
    void *copies[OC_MOST_OPERANDS + 1];
} oc_staging;

static oc_status allocate(oc_context *context, const oc_view *view, void **memory)
{
    size_t width = (size_t)view->dtype->width;
    if (context->backend->allocate)
        return context->backend->allocate(context, (size_t)view->count * width, memory);
    *memory = oc_host_allocate(context, view->count, width);
    return *memory ? OC_OK : OC_ERROR_MEMORY;
}

static oc_status copy_if_overlapping(oc_context *context, oc_staging *staging, oc_view *input,
                                     const oc_view *output)
{
    if (oc_overlap_between(input, output) == OC_DISJOINT)
        return OC_OK;

    /* An axis of stride 0 is copied once, and stays broadcast. */
    oc_view distinct = *input;
    for (int axis = 0; axis < input->rank; axis++) {
        if (input->axes[axis].stride == 0) {
            distinct.count /= distinct.axes[axis].length;
            distinct.axes[axis].length = 1;
        }
    }
    void *memory;
    OC_TRY(allocate(context, &distinct, &memory));
    staging->copies[staging->count++] = memory;

    oc_view copy = distinct;
    oc_view_make_dense(&copy, memory);
    OC_TRY(context->backend->copy(context, &distinct, &copy));
    oc_view_broadcast(&copy, input);
    *input = copy;
    return OC_OK;
}

/* An input that `lines_up` with the first output may be the very same view. */
static oc_status stage(oc_context *context, oc_staging *staging, const oc_call *call,
                       oc_view *input, bool lines_up)
{
    const oc_view *outputs = call->gradient_count ? call->gradients : &call->out;
    if (!lines_up || !oc_view_identical(input, outputs))
        OC_TRY(copy_if_overlapping(context, staging, input, outputs));
    return call->gradient_count > 1 ? copy_if_overlapping(context, staging, input, &outputs[1])
                                    : OC_OK;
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

oc_status oc_run_staged(oc_context *context, oc_call *call)
{
    oc_staging staging;
    staging.count = 0;
    oc_status status = stage_inputs(context, &staging, call);
    if (status == OC_OK)
        status = context->backend->run(context, call);
    for (int i = 0; i < staging.count; i++) {
        if (context->backend->release)
            status = context->backend->release(context, staging.copies[i], status);
        else
            free(staging.copies[i]);
    }
    return status;
}
