/* libopconform-cuda: the backend for kDLCUDA tensors. Link it beside libopconform.
 *
 * A context belongs to the device that was current when it was created. That device must be current
 * in every call, and hold every tensor. Work is queued on the context's stream. A call that takes
 * an index waits until that is checked, to refuse a bad one, unless the checks are deferred. One
 * whose axis is a tensor, or whose value is a tensor of another dtype, waits for the stream. No
 * other call waits.
 */
#ifndef OPCONFORM_CUDA_H
#define OPCONFORM_CUDA_H

#include "opconform.h"

#ifdef __cplusplus
extern "C" {
#endif

OC_API const oc_backend *oc_backend_cuda(void);

/* Describes the current device, or with OC_ERROR_DEVICE says why there is none. */
OC_API oc_status oc_cuda_describe_device(char *text, size_t size);

/* With `defer`, a call no longer waits for the check of its index, and so can be part of a graph. A
 * call with a bad index then returns OC_OK, but still writes nothing. Without `defer`, this
 * function first does what oc_cuda_index_status() does, and returns that. */
OC_API oc_status oc_cuda_defer_index_checks(oc_context *context, bool defer);

/* Waits for the stream. If a deferred check has failed since it was last asked, it gives the first
 * such call's refusal, with the message in oc_context_error(). */
OC_API oc_status oc_cuda_index_status(oc_context *context);

/* The rest serves opconform_cuda.cuh, which compiles kernels in the caller's own program. Those
 * depend on all that follows, so the library refuses a kernel of a version that it cannot plan for.
 */

enum {
    OC_CUDA_KERNEL_VERSION = 1,
    OC_CUDA_ANY_CODE = -1,
    OC_CUDA_OPERANDS = 4,    /* The output, then the inputs. */
    OC_CUDA_PACK_BYTES = 16, /* A pack is the part of a row that one thread handles. */
    OC_CUDA_TILE_PACKS = 8,
    OC_CUDA_TILE_ROWS = 32,
    OC_CUDA_BLOCK_THREADS = OC_CUDA_TILE_PACKS * OC_CUDA_TILE_ROWS,
};

typedef struct {
    int64_t steps;                     /* Along the axis: elements, packs or tiles. */
    uint32_t multiplier, shift;        /* They divide a number below 2^31 by `steps`. */
    int64_t strides[OC_CUDA_OPERANDS]; /* In bytes, from one element to the next. */
} oc_cuda_axis;

/* A walk over operands of one shape. Axis 0 is the fastest, and runs along a row. */
typedef struct {
    char *data[OC_CUDA_OPERANDS]; /* An input without data reads as zeros. */
    int64_t origins[OC_CUDA_OPERANDS];
    int64_t row_length, column_length; /* Of axes 0 and 1, in elements. */
    int64_t steps;                     /* The product of the axes' steps. */
    int rank;
    uint8_t transposed; /* A bit for each input that is read along axis 1, through tiles. */
    bool wide;          /* Steps are counted in 64 bits. */
    bool skewed;        /* A row's first pack is cut short, to align the output's other packs. */
    oc_cuda_axis axes[OC_MAX_RANK];
} oc_cuda_loop;

typedef struct {
    int version;     /* OC_CUDA_KERNEL_VERSION */
    int code, width; /* DLPack's type code and the bytes of the elements that it maps. */
    int (*launch)(const oc_cuda_loop *loop, void *stream, const void *functor); /* cudaError_t */
    const void *functor;
} oc_cuda_kernel;

/* A block function whose `user` is an oc_cuda_kernel. The backend knows it, and gives the kernel
 * strided tensors as they are. */
OC_API int oc_cuda_run_kernel(const void *in, void *out, int64_t count, void *stream, void *user);

/* Refuses a context of another backend. */
OC_API oc_status oc_cuda_check_context(oc_context *context);

#ifdef __cplusplus
}
#endif

#endif
