/* The kernels of the port cuda. Only the first uses the library. */
#ifndef BACKENDS_CUDA_KERNELS_H
#define BACKENDS_CUDA_KERNELS_H

#include "opconform_cuda.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One of the functions that cases name for apply. NULL unless it is a pure one. */
const oc_cuda_kernel *find_cuda_kernel(const char *name, DLDataType dtype);

/* The memory limit. Queues a copy of whole, aligned cache lines: CUDA's own for an even method,
 * else a kernel. */
cudaError_t copy_on_device(void *to, const void *from, int64_t bytes, int64_t method,
                           cudaStream_t stream);

/* For the holes of a sparse buffer. Queues a search of whole, aligned 16-byte vectors. It lowers
 * `*first`, which is on the device, to the offset of the first that is not zero. */
cudaError_t find_nonzero_on_device(const void *memory, size_t bytes, unsigned long long *first,
                                   cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
