/* What the files of the CUDA backend share. */
#ifndef OC_CUDA_BACKEND_H
#define OC_CUDA_BACKEND_H

#include "opconform_cuda.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "core/context.h"

/* Counts steps in 64 bits at every size, so that tests reach that path with small tensors. */
const oc_backend *oc_backend_cuda_wide(void);
bool oc_cuda_is_always_wide(const oc_context *context);

/* Turns a failure into a message. `doing` completes "cannot ...". */
oc_status oc_cuda_status(oc_context *context, cudaError_t error, const char *doing);

/* Device memory, in the order of the context's stream. */
oc_status oc_cuda_create_pool(oc_context *context);
void oc_cuda_destroy_pool(oc_context *context);
oc_status oc_cuda_allocate(oc_context *context, size_t bytes, void **memory);

/* Frees `memory`, which may be NULL. Returns `status`, or if that is OC_OK, its own. */
oc_status oc_cuda_release(oc_context *context, void *memory, oc_status status);

/* Allocates a copy of host memory, which the caller may free at once. */
oc_status oc_cuda_upload(oc_context *context, const void *host, size_t bytes, void **memory);
oc_status oc_cuda_download(oc_context *context, const oc_view *from, void *dense_host);

bool oc_cuda_is_dense(const oc_view *view);

/* Allocates a row-major view with the shape of `like`. Its data is NULL after a failure. */
oc_status oc_cuda_allocate_like(oc_context *context, const oc_view *like, oc_view *view);

oc_status oc_cuda_copy(oc_context *context, const oc_view *from, const oc_view *to);
oc_status oc_cuda_zero(oc_context *context, const oc_view *out);
oc_status oc_cuda_copysign(oc_context *context, const oc_view *x, const oc_view *y, bool negative,
                           const oc_view *out);
oc_status oc_cuda_copysign_grad(oc_context *context, const oc_view *x, const oc_view *y,
                                bool negative, const oc_view *dout, const oc_view *dx);
oc_status oc_cuda_index_fill(oc_context *context, const oc_view *x, const oc_selection *selection,
                             uint64_t value_bits, const oc_view *out);
oc_status oc_cuda_index_fill_grad(oc_context *context, const oc_view *dout,
                                  const oc_selection *selection, const oc_view *dx,
                                  const oc_view *dvalue);
oc_status oc_cuda_apply(oc_context *context, const oc_view *x, const oc_function *f,
                        const oc_view *out);

#ifdef __cplusplus
}
#endif

#endif
