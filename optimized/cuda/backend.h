/* What the files of the CUDA backend share. */
#ifndef OC_CUDA_BACKEND_H
#define OC_CUDA_BACKEND_H

#include "opconform_cuda.h"
#include "optimized/formula.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "core/context.h"

/* Its position is negative until a check fails. */
typedef struct {
    int64_t position, value, axis_length;
    int rank, axis;
    char operation[32];
} oc_cuda_bad_index;

typedef struct {
    int multiprocessors;
    cudaMemPool_t pool;
    bool defers_checks;
    oc_cuda_bad_index *bad; /* The first one. It is in pinned host memory, which kernels reach. */
    cudaEvent_t checked;    /* Follows the latest check that was not deferred. */
    const int64_t *guard;   /* In a call with an index, kernels write only if this is 0. */
} oc_cuda_state;

static inline oc_cuda_state *oc_cuda_state_of(const oc_context *context)
{
    return (oc_cuda_state *)context->backend_state;
}

/* Counts steps in 64 bits at every size, so that tests reach that path with small tensors. */
const oc_backend *oc_backend_cuda_wide(void);
bool oc_cuda_is_always_wide(const oc_context *context);

/* Turns a failure into a message. `doing` completes "cannot ...". */
oc_status oc_cuda_status(oc_context *context, cudaError_t error, const char *doing);

/* Refuses to go on unless the context's device is the current one. */
oc_status oc_cuda_check_device(oc_context *context);

/* Device memory, in the order of the context's stream. */
oc_status oc_cuda_create_pool(oc_context *context);
oc_status oc_cuda_allocate(oc_context *context, size_t bytes, void **memory);

/* Frees `memory`, which may be NULL. Returns `status`, or if that is OC_OK, its own. */
oc_status oc_cuda_release(oc_context *context, void *memory, oc_status status);

/* What one call has allocated. It starts zeroed. */
typedef struct {
    int count;
    void *blocks[4];
} oc_cuda_scratch;

oc_status oc_cuda_reserve(oc_context *context, oc_cuda_scratch *scratch, int64_t count, size_t size,
                          bool zeroed, void **memory);

oc_status oc_cuda_download(oc_context *context, const oc_view *from, void *dense_host);

bool oc_cuda_is_dense(const oc_view *view);

/* Allocates a row-major view with the shape of `like`. Its data is NULL after a failure. */
oc_status oc_cuda_allocate_like(oc_context *context, const oc_view *like, oc_view *view);

oc_status oc_cuda_copy(oc_context *context, const oc_view *from, const oc_view *to);
oc_status oc_cuda_zero(oc_context *context, const oc_view *out);
oc_status oc_cuda_cast(oc_context *context, const oc_formula *formula, const oc_view *out);

/* Queues the check of the call's index, and sets the guard. With `marks`, it also makes a bitmap of
 * the positions that the index names. */
oc_status oc_cuda_check_index(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch,
                              const uint32_t **marks);

/* Ends a call that has gone as `status` says. Unless the checks are deferred, it waits for the
 * call's check, though not for its other kernels, and refuses a bad index. */
oc_status oc_cuda_await_check(oc_context *context, oc_status status);

/* Each takes all forms of its operations, except that gather's gradients have their own. */
typedef oc_status oc_cuda_driver(oc_context *context, const oc_call *call,
                                 oc_cuda_scratch *scratch);
oc_cuda_driver oc_cuda_elementwise, oc_cuda_index_fill, oc_cuda_gather, oc_cuda_scatter;
oc_cuda_driver oc_cuda_gather_gradient;
oc_kernel oc_cuda_apply;

/* Stores `value`, or if that is NULL, `bits`, at the elements of `out` that `index` names. Both
 * have the indexed shape. Where the index repeats, the values must be equal. */
oc_status oc_cuda_put(oc_context *context, const oc_call *call, const oc_view *index,
                      const oc_view *value, uint64_t bits, const oc_view *out);

#ifdef __cplusplus
}
#endif

#endif
