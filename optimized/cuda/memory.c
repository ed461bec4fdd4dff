/* Scratch memory on the device, and copies to and from the host. */
#include "optimized/cuda/backend.h"

/* A pool of the context's own, which keeps what it has. The default one gives its memory back to
 * the driver whenever a stream or an event is waited for, which a check of an index does. */
oc_status oc_cuda_create_pool(oc_context *context)
{
    struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = context->device_id}};
    uint64_t kept_bytes = UINT64_MAX;
    cudaMemPool_t *pool = &oc_cuda_state_of(context)->pool;
    cudaError_t error = cudaMemPoolCreate(pool, &properties);
    if (error == cudaSuccess)
        error = cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
    return oc_cuda_status(context, error, "set up a memory pool");
}

oc_status oc_cuda_allocate(oc_context *context, size_t bytes, void **memory)
{
    cudaError_t error =
        cudaMallocFromPoolAsync(memory, bytes, oc_cuda_state_of(context)->pool, context->stream);
    if (error != cudaSuccess)
        *memory = NULL;
    return oc_cuda_status(context, error, "allocate device memory");
}

oc_status oc_cuda_release(oc_context *context, void *memory, oc_status status)
{
    cudaError_t error = memory ? cudaFreeAsync(memory, context->stream) : cudaSuccess;
    return status != OC_OK ? status : oc_cuda_status(context, error, "free device memory");
}

oc_status oc_cuda_reserve(oc_context *context, oc_cuda_scratch *scratch, int64_t count, size_t size,
                          bool zeroed, void **memory)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return oc_cuda_status(context, cudaErrorMemoryAllocation, "allocate device memory");
    OC_TRY(oc_cuda_allocate(context, bytes, memory));
    scratch->blocks[scratch->count++] = *memory;
    cudaError_t error = zeroed ? cudaMemsetAsync(*memory, 0, bytes, context->stream) : cudaSuccess;
    return oc_cuda_status(context, error, "fill device memory");
}

bool oc_cuda_is_dense(const oc_view *view)
{
    int64_t stride = view->dtype->width;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (view->axes[axis].length != 1 && view->axes[axis].stride != stride)
            return false;
        stride *= view->axes[axis].length;
    }
    return true;
}

static size_t dense_bytes(const oc_view *view)
{
    return (size_t)view->count * (size_t)view->dtype->width;
}

oc_status oc_cuda_allocate_like(oc_context *context, const oc_view *like, oc_view *view)
{
    void *memory;
    oc_status status = oc_cuda_allocate(context, dense_bytes(like), &memory);
    oc_view_assign(view, like);
    oc_view_make_dense(view, memory);
    return status;
}

static oc_status copy_to_host(oc_context *context, void *host, const void *memory, size_t bytes)
{
    cudaError_t error =
        cudaMemcpyAsync(host, memory, bytes, cudaMemcpyDeviceToHost, context->stream);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(context->stream);
    return oc_cuda_status(context, error, "copy from the device");
}

oc_status oc_cuda_download(oc_context *context, const oc_view *from, void *dense_host)
{
    if (from->count == 0)
        return OC_OK;
    if (oc_cuda_is_dense(from))
        return copy_to_host(context, dense_host, from->data, dense_bytes(from));
    oc_view gathered;
    OC_TRY(oc_cuda_allocate_like(context, from, &gathered));
    oc_status status = oc_cuda_copy(context, from, &gathered);
    if (status == OC_OK)
        status = copy_to_host(context, dense_host, gathered.data, dense_bytes(from));
    return oc_cuda_release(context, gathered.data, status);
}
