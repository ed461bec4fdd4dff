/* The backend's table, and what it says about the device. */
#include "optimized/cuda/backend.h"

#include <stdio.h>

oc_status oc_cuda_status(oc_context *context, cudaError_t error, const char *doing)
{
    if (error == cudaSuccess)
        return OC_OK;
    return OC_FAIL(context, error == cudaErrorMemoryAllocation ? OC_ERROR_MEMORY : OC_ERROR_DEVICE,
                   "cannot %s: %s (CUDA error %d)", doing, cudaGetErrorString(error), (int)error);
}

oc_status oc_cuda_describe_device(char *text, size_t size)
{
    int device;
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDevice(&device);
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(&properties, device);
    if (error == cudaSuccess) {
        snprintf(text, size, "%s, sm_%d%d", properties.name, properties.major, properties.minor);
        return OC_OK;
    }
    snprintf(text, size, "%s: %s (CUDA error %d)",
             error == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing or too old"
                                                  : "there is no usable GPU",
             cudaGetErrorString(error), (int)error);
    return OC_ERROR_DEVICE;
}

static oc_status drive(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    const oc_signature *signature = call->signature;
    if (signature->id == OC_ID_apply)
        return oc_cuda_apply(context, call);
    if (signature->driver == OC_DRIVER_MAP)
        return oc_cuda_elementwise(context, call, scratch);
    OC_TRY(oc_cuda_check_index(context, call, scratch));
    return (signature->driver == OC_DRIVER_GATHER ? oc_cuda_gather
            : signature->id == OC_ID_index_fill   ? oc_cuda_index_fill
                                                  : oc_cuda_scatter)(context, call, scratch);
}

static oc_status run(oc_context *context, const oc_call *call)
{
    oc_cuda_scratch scratch = {0};
    oc_status status = drive(context, call, &scratch);
    oc_cuda_state_of(context)->guard = NULL;
    while (scratch.count > 0)
        status = oc_cuda_release(context, scratch.blocks[--scratch.count], status);
    return status;
}

#define CUDA_BACKEND                                                                               \
    {                                                                                              \
        .name = "cuda", .device = kDLCUDA, .prepare = oc_cuda_create_pool,                         \
        .finish = oc_cuda_destroy_pool, .allocate = oc_cuda_allocate, .release = oc_cuda_release,  \
        .download = oc_cuda_download, .copy = oc_cuda_copy, .run = run                             \
    }

static const oc_backend usual = CUDA_BACKEND, wide = CUDA_BACKEND;

const oc_backend *oc_backend_cuda(void)
{
    return &usual;
}

const oc_backend *oc_backend_cuda_wide(void)
{
    return &wide;
}

bool oc_cuda_is_always_wide(const oc_context *context)
{
    return context->backend == &wide;
}

oc_status oc_cuda_check_context(oc_context *context)
{
    OC_TRY(oc_begin(context, "apply"));
    if (context->backend->device != kDLCUDA)
        return OC_REFUSE(context, "f is a CUDA kernel, but the context's backend is %s",
                         context->backend->name);
    return OC_OK;
}
