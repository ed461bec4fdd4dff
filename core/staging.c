#include "core/staging.h"

#include "core/overlap.h"

#include <stdlib.h>

static oc_status allocate(oc_context *context, const oc_view *view, void **memory)
{
    size_t width = (size_t)view->dtype->width;
    if (context->backend->allocate)
        return context->backend->allocate(context, (size_t)view->count * width, memory);
    *memory = oc_host_allocate(context, view->count, width);
    return *memory ? OC_OK : OC_ERROR_MEMORY;
}

oc_status oc_stage(oc_context *context, oc_staging *staging, oc_view *input, const oc_view *output)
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

oc_status oc_staging_release(oc_context *context, oc_staging *staging, oc_status status)
{
    for (int i = 0; i < staging->count; i++) {
        if (context->backend->release)
            status = context->backend->release(context, staging->copies[i], status);
        else
            free(staging->copies[i]);
    }
    return status;
}
