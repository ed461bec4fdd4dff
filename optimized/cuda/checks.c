/* The two modes of checking an index. Both check on the device, and differ in when they ask. */
#include "optimized/cuda/backend.h"

/* Once the checks have run: refuses the bad index that they found, and forgets it. */
static oc_status take_refusal(oc_context *context)
{
    oc_cuda_bad_index *bad = oc_cuda_state_of(context)->bad;
    if (bad->position < 0)
        return OC_OK;
    const char *asking = context->operation;
    context->operation = bad->operation;
    oc_status status =
        oc_refuse_index(context, bad->rank, bad->position, bad->value, bad->axis, bad->axis_length);
    context->operation = asking;
    bad->position = -1;
    return status;
}

oc_status oc_cuda_await_check(oc_context *context, oc_status status)
{
    oc_cuda_state *state = oc_cuda_state_of(context);
    bool waits = state->guard && !state->defers_checks;
    state->guard = NULL;
    if (!waits)
        return status;
    OC_TRY(oc_cuda_status(context, cudaEventSynchronize(state->checked), "check the index"));
    OC_TRY(take_refusal(context));
    return status;
}

static oc_status begin(oc_context *context)
{
    OC_TRY(oc_begin(context, "context"));
    if (context->backend->device != kDLCUDA)
        return OC_REFUSE(context, "its backend is %s, which checks every index at once",
                         context->backend->name);
    return oc_cuda_check_device(context);
}

oc_status oc_cuda_index_status(oc_context *context)
{
    OC_TRY(begin(context));
    if (!oc_cuda_state_of(context)->defers_checks)
        return OC_OK;
    OC_TRY(oc_cuda_status(context, cudaStreamSynchronize(context->stream), "check the indices"));
    return take_refusal(context);
}

oc_status oc_cuda_defer_index_checks(oc_context *context, bool defer)
{
    OC_TRY(begin(context));
    oc_status status = defer ? OC_OK : oc_cuda_index_status(context);
    oc_cuda_state_of(context)->defers_checks = defer;
    return status;
}
