/* Finds what was written into the holes of a sparse buffer. It shares no code with the library. */
#ifndef OPERATIONS_CUDA_ZEROS_H
#define OPERATIONS_CUDA_ZEROS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queues a search of whole, aligned 16-byte vectors. It lowers `*first`, which is on the device, to
 * the offset of the first that is not zero. */
cudaError_t find_nonzero_on_device(const void *memory, size_t bytes, unsigned long long *first,
                                   cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
