/* The memory limit of a GPU: plain copies within it. They share no code with the library. */
#ifndef OPERATIONS_CUDA_LIMIT_H
#define OPERATIONS_CUDA_LIMIT_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queues a copy of whole, aligned cache lines: CUDA's own for an even method, else a kernel. */
cudaError_t copy_on_device(void *to, const void *from, int64_t bytes, int64_t method,
                           cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
