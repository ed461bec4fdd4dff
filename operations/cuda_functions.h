/* The catalogue of functions that cases name for apply, on the GPU. */
#ifndef OPERATIONS_CUDA_FUNCTIONS_H
#define OPERATIONS_CUDA_FUNCTIONS_H

#include "opconform_cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NULL unless `name` is one of the pure functions. */
const oc_cuda_kernel *find_cuda_kernel(const char *name, DLDataType dtype);

#ifdef __cplusplus
}
#endif

#endif
