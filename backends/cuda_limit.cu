#include "backends/cuda_kernels.h"

#include <cuda_runtime.h>

static __global__ void copy_vectors(uint4 *to, const uint4 *from, int64_t count)
{
    int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = from[i];
}

cudaError_t copy_on_device(void *to, const void *from, int64_t bytes, int64_t method,
                           cudaStream_t stream)
{
    if (method % 2 == 0)
        return cudaMemcpyAsync(to, from, size_t(bytes), cudaMemcpyDeviceToDevice, stream);
    const unsigned threads = 256;
    int64_t count = bytes / int64_t{sizeof(uint4)};
    void *arguments[] = {&to, &from, &count};
    return cudaLaunchKernel(copy_vectors, dim3(unsigned(count / threads + 1)), dim3(threads),
                            arguments, 0, stream);
}
