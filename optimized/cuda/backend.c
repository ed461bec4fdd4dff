/* The backend's table, and the device that a context belongs to. */
#include "optimized/cuda/backend.h"

#include <stdio.h>
#include <stdlib.h>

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

/* Freeing pinned memory waits for the device, so no queued check is left with a stale pointer. */
static void finish(oc_context *context)
{
    oc_cuda_state *state = oc_cuda_state_of(context);
    if (state->bad)
        oc_cuda_status(context, cudaFreeHost(state->bad), "free pinned memory");
    if (state->checked)
        oc_cuda_status(context, cudaEventDestroy(state->checked), "destroy an event");
    if (state->pool)
        oc_cuda_status(context, cudaMemPoolDestroy(state->pool), "destroy a memory pool");
    free(state);
}

static oc_status prepare(oc_context *context)
{
    int multiprocessors;
    cudaError_t error = cudaGetDevice(&context->device_id);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount,
                                       context->device_id);
    OC_TRY(oc_cuda_status(context, error, "find the device"));
    oc_cuda_state *state = context->backend_state = calloc(1, sizeof *state);
    if (!state)
        return OC_ERROR_MEMORY;
    state->multiprocessors = multiprocessors;
    error = cudaMallocHost((void **)&state->bad, sizeof *state->bad);
    if (error == cudaSuccess)
        error = cudaEventCreateWithFlags(&state->checked, cudaEventDisableTiming);
    oc_status status = oc_cuda_status(context, error, "set up the checks of indices");
    if (status == OC_OK)
        status = oc_cuda_create_pool(context);
    if (status == OC_OK)
        state->bad->position = -1;
    else
        finish(context);
    return status;
}

oc_status oc_cuda_check_device(oc_context *context)
{
    int current;
    OC_TRY(oc_cuda_status(context, cudaGetDevice(&current), "find the device"));
    if (current != context->device_id)
        return OC_REFUSE(context, "the context belongs to device %d, but device %d is current",
                         context->device_id, current);
    return OC_OK;
}

/* A call reaches the device first through one of these, or through run(). */
static oc_status allocate(oc_context *context, size_t bytes, void **memory)
{
    *memory = NULL;
    OC_TRY(oc_cuda_check_device(context));
    return oc_cuda_allocate(context, bytes, memory);
}

static oc_status download(oc_context *context, const oc_view *from, void *dense_host)
{
    OC_TRY(oc_cuda_check_device(context));
    return oc_cuda_download(context, from, dense_host);
}

static oc_status drive(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    const oc_signature *signature = call->signature;
    if (signature->id == OC_ID_apply)
        return oc_cuda_apply(context, call);
    if (signature->driver == OC_DRIVER_MAP)
        return oc_cuda_elementwise(context, call, scratch);
    if (signature->id == OC_ID_index_fill)
        return oc_cuda_index_fill(context, call, scratch);
    OC_TRY(oc_cuda_check_index(context, call, scratch, NULL));
    return (signature->driver != OC_DRIVER_GATHER ? oc_cuda_scatter
            : call->form == OC_FORM_GRADIENT      ? oc_cuda_gather_gradient
                                                  : oc_cuda_gather)(context, call, scratch);
}

static oc_status run(oc_context *context, const oc_call *call)
{
    OC_TRY(oc_cuda_check_device(context));
    oc_cuda_scratch scratch = {0};
    oc_status status = drive(context, call, &scratch);
    while (scratch.count > 0)
        status = oc_cuda_release(context, scratch.blocks[--scratch.count], status);
    return oc_cuda_await_check(context, status);
}

#define CUDA_BACKEND                                                                               \
    {                                                                                              \
        .name = "cuda", .device = kDLCUDA, .prepare = prepare, .finish = finish,                   \
        .allocate = allocate, .release = oc_cuda_release, .download = download,                    \
        .copy = oc_cuda_copy, .run = run                                                           \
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
