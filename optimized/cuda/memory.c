/* Scratch memory on the device, and copies to and from the host. */
#include "optimized/cuda/backend.h"

/* A pool of the context's own, because the default one gives its memory back to the driver
 * whenever a stream is waited for, which index_fill does in every call. */
oc_status oc_cuda_create_pool(oc_context *context)
{
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location.type = cudaMemLocationTypeDevice};
    cudaMemPool_t pool;
    uint64_t kept_bytes = 64 << 20;
    OC_TRY(oc_cuda_status(context, cudaGetDevice(&properties.location.id), "find the device"));
    context->device_id = properties.location.id;
    OC_TRY(oc_cuda_status(context, cudaMemPoolCreate(&pool, &properties), "create a memory pool"));
    context->backend_state = pool;
    cudaError_t error = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
    if (error != cudaSuccess)
        oc_cuda_destroy_pool(context);
    return oc_cuda_status(context, error, "set up a memory pool");
}

/* CUDA defers this until the frees that are still queued have run. */
void oc_cuda_destroy_pool(oc_context *context)
{
    oc_cuda_status(context, cudaMemPoolDestroy(context->backend_state), "destroy a memory pool");
}

oc_status oc_cuda_allocate(oc_context *context, size_t bytes, void **memory)
{
    cudaError_t error =
        cudaMallocFromPoolAsync(memory, bytes, context->backend_state, context->stream);
    if (error != cudaSuccess)
        *memory = NULL;
    return oc_cuda_status(context, error, "allocate device memory");
}

oc_status oc_cuda_release(oc_context *context, void *memory, oc_status status)
{
    cudaError_t error = memory ? cudaFreeAsync(memory, context->stream) : cudaSuccess;
    return status != OC_OK ? status : oc_cuda_status(context, error, "free device memory");
}

/* A copy from pageable memory has read its source by the time it returns. */
oc_status oc_cuda_upload(oc_context *context, const void *host, size_t bytes, void **memory)
{
    OC_TRY(oc_cuda_allocate(context, bytes, memory));
    cudaError_t error =
        cudaMemcpyAsync(*memory, host, bytes, cudaMemcpyHostToDevice, context->stream);
    return oc_cuda_status(context, error, "copy to the device");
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

static oc_status download_dense(oc_context *context, const oc_view *from, void *host)
{
    cudaError_t error = cudaMemcpyAsync(host, from->data, dense_bytes(from), cudaMemcpyDeviceToHost,
                                        context->stream);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(context->stream);
    return oc_cuda_status(context, error, "copy from the device");
}

oc_status oc_cuda_download(oc_context *context, const oc_view *from, void *dense_host)
{
    if (from->count == 0)
        return OC_OK;
    if (oc_cuda_is_dense(from))
        return download_dense(context, from, dense_host);
    oc_view gathered;
    OC_TRY(oc_cuda_allocate_like(context, from, &gathered));
    oc_status status = oc_cuda_copy(context, from, &gathered);
    if (status == OC_OK)
        status = download_dense(context, &gathered, dense_host);
    return oc_cuda_release(context, gathered.data, status);
}
