/* The devices and their streams. Work is done at once, when it is queued. */
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>

struct CUstream_st {
    bool live = true;
};

struct CUevent_st {
    cudaStream_t stream = nullptr; /* Where it was recorded, until it is waited for. */
};

static int successes_left = -1, stream_calls, waits, current_device, multiprocessors = 132;

void shim_abort(const char *why)
{
    fprintf(stderr, "emulated CUDA: %s\n", why);
    abort();
}

void shim_fail_after(int successes)
{
    successes_left = successes;
}

cudaError_t shim_use_stream(cudaStream_t stream)
{
    if (!stream || !stream->live)
        shim_abort("work was queued on the default stream, and not on the caller's");
    stream_calls++;
    return successes_left >= 0 && successes_left-- == 0 ? cudaErrorLaunchFailure : cudaSuccess;
}

int shim_count_stream_calls(void)
{
    return stream_calls;
}

void shim_set_multiprocessors(int count)
{
    multiprocessors = count;
}

void shim_note_wait(void)
{
    waits++;
}

int shim_count_waits(void)
{
    return waits;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorMemoryAllocation ? "out of memory" : "emulated failure";
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int)
{
    *value = multiprocessors;
    return attribute == cudaDevAttrMultiProcessorCount ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int)
{
    *properties = {"emulated", 0, 0};
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    *stream = new CUstream_st;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    shim_note_wait();
    return shim_use_stream(stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned)
{
    *event = new CUevent_st;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    cudaError_t error = shim_use_stream(stream);
    event->stream = error == cudaSuccess ? stream : nullptr;
    return error;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    cudaStream_t stream = event->stream;
    event->stream = nullptr;
    return stream ? cudaStreamSynchronize(stream) : cudaSuccess;
}
