/* The two modes of checking an index. Both check on the device, and differ in when they ask. */
#include "optimized/cuda/backend.h"

static oc_status refusal_in(oc_context *context, const oc_cuda_bad_index *on_device)
{
    oc_cuda_bad_index bad;
    OC_TRY(oc_cuda_copy_to_host(context, &bad, on_device, sizeof bad));
    if (bad.position < 0)
        return OC_OK;
    const char *asking = context->operation;
    context->operation = bad.operation;
    oc_status status =
        oc_refuse_index(context, bad.rank, bad.position, bad.value, bad.axis, bad.axis_length);
    context->operation = asking;
    return status;
}

oc_status oc_cuda_check_index(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    if (oc_call_given_index(call)->count == 0)
        return OC_OK;
    struct {
        int64_t first;
        oc_cuda_bad_index bad;
    } * found;
    void *memory;
    oc_cuda_state *state = oc_cuda_state_of(context);
    OC_TRY(oc_cuda_reserve(context, scratch, 1, sizeof *found, 0xff, &memory));
    found = memory;
    OC_TRY(oc_cuda_find_bad_index(context, call, &found->first,
                                  state->deferred ? state->deferred : &found->bad));
    state->guard = state->deferred ? &found->first : NULL;
    return state->deferred ? OC_OK : refusal_in(context, &found->bad);
}

static oc_status begin(oc_context *context)
{
    OC_TRY(oc_begin(context, "context"));
    if (context->backend->device != kDLCUDA)
        return OC_REFUSE(context, "its backend is %s, which checks every index at once",
                         context->backend->name);
    return oc_cuda_check_device(context);
}

static cudaError_t forget(const oc_context *context, oc_cuda_bad_index *bad)
{
    cudaError_t error = cudaMemsetAsync(bad, 0xff, sizeof *bad, context->stream);
    return error == cudaSuccess ? cudaStreamSynchronize(context->stream) : error;
}

oc_status oc_cuda_index_status(oc_context *context)
{
    OC_TRY(begin(context));
    oc_cuda_bad_index *deferred = oc_cuda_state_of(context)->deferred;
    oc_status status = deferred ? refusal_in(context, deferred) : OC_OK;
    if (status == OC_ERROR_ARGUMENT)
        OC_TRY(oc_cuda_status(context, forget(context, deferred), "clear a bad index"));
    return status;
}

/* The record is not from the pool: it outlives any one stream, and a graph keeps its address. */
oc_status oc_cuda_defer_index_checks(oc_context *context, bool defer)
{
    OC_TRY(begin(context));
    oc_cuda_state *state = oc_cuda_state_of(context);
    if (defer == (state->deferred != NULL))
        return OC_OK;
    void *record = state->deferred;
    oc_status status = defer ? oc_cuda_status(context, cudaMalloc(&record, sizeof *state->deferred),
                                              "allocate device memory")
                             : oc_cuda_index_status(context);
    if (defer && status == OC_OK)
        status = oc_cuda_status(context, forget(context, record), "fill device memory");
    state->deferred = defer && status == OC_OK ? record : NULL;
    cudaError_t error = state->deferred ? cudaSuccess : cudaFree(record);
    return status != OC_OK ? status : oc_cuda_status(context, error, "free device memory");
}
