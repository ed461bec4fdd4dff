/* index_fill's selection, in the forms that kernels read. */
#ifndef OC_CUDA_SELECTION_H
#define OC_CUDA_SELECTION_H

#include "optimized/cuda/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Allocates 32-bit words on the device, with a bit for each position along the axis of x. The
 * caller releases `bitmap`, even after a failure. */
oc_status oc_cuda_upload_bitmap(oc_context *context, const oc_view *x,
                                const oc_selection *selection, void **bitmap);

/* A view like x, without data, in which an element's offset is its position along `axis`. */
oc_view oc_cuda_counter(const oc_view *x, int axis);

#ifdef __cplusplus
}
#endif

#endif
