#include "backends/cuda_kernels.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256, vectors_in_block = 16 * threads;

static __global__ void find_nonzero(const uint4 *vectors, size_t count, unsigned long long *first)
{
    size_t start = size_t{blockIdx.x} * vectors_in_block, end = start + vectors_in_block;
    if (*first < start * sizeof(uint4))
        return;
    for (size_t i = start + threadIdx.x; i < end && i < count; i += threads) {
        uint4 v = vectors[i];
        if (v.x | v.y | v.z | v.w) {
            atomicMin(first, i * sizeof(uint4));
            return;
        }
    }
}

cudaError_t find_nonzero_on_device(const void *memory, size_t bytes, unsigned long long *first,
                                   cudaStream_t stream)
{
    size_t count = bytes / sizeof(uint4);
    void *arguments[] = {&memory, &count, &first};
    return cudaLaunchKernel(find_nonzero, dim3(unsigned(count / vectors_in_block + 1)),
                            dim3(threads), arguments, 0, stream);
}
