/* The device, its streams and its events. Work is done at once, when it is queued. */
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>

struct CUstream_st {
    bool live = true;
};
struct CUevent_st {
    bool recorded = false;
};

static int successes_left = -1, stream_calls, waits;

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
    *device = 0;
    return cudaSuccess;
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
    waits++;
    return shim_use_stream(stream);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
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
    event->recorded = true;
    return shim_use_stream(stream);
}

/* No time passes here, so none can be reported. */
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    *milliseconds = 0;
    return start->recorded && stop->recorded ? cudaSuccess : cudaErrorInvalidValue;
}
