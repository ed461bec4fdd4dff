/* libopconform: signs, selects, indexing and casts on DLPack tensors, exact to the bit.
 *
 * Rules for every call:
 * - The caller owns all memory, outputs included. Strides may be NULL, gapped, negative or, for
 *   inputs, 0. Elements must be aligned to their own size.
 * - An output may overlap inputs: the result is as if they had all been read first.
 * - A refused call writes nothing, and oc_context_error() says why it was refused.
 * - A context serves one thread at a time. Contexts are independent of each other.
 */
#ifndef OPCONFORM_H
#define OPCONFORM_H

#include "opconform_dlpack.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OC_API __attribute__((visibility("default")))

#define OC_MAX_RANK 32

/* The library's own failures are negative, which leaves positive values to apply's functions. */
typedef int oc_status;
enum {
    OC_OK = 0,
    OC_ERROR_ARGUMENT = -1,    /* The call is refused. */
    OC_ERROR_MEMORY = -2,      /* An allocation failed; nothing was written. */
    OC_ERROR_UNSUPPORTED = -3, /* This backend cannot do it; no other was tried. */
    OC_ERROR_DEVICE = -4,      /* The device or its driver failed. */
};

OC_API const char *oc_version(void);

/* Backends and contexts */

typedef struct oc_backend oc_backend;
typedef struct oc_context oc_context;

/* Plain scalar code on one thread. Its sums are exact, then rounded once. */
OC_API const oc_backend *oc_backend_reference(void);

/* OpenMP and the widest instruction set that this machine runs. */
OC_API const oc_backend *oc_backend_cpu(void);

/* The CPU backend held to one instruction set. NULL if this machine or build lacks it. */
OC_API const oc_backend *oc_backend_cpu_isa(const char *isa);

/* The instruction sets of this build, narrowest ("portable") first. NULL past the last. */
OC_API const char *oc_cpu_isa_name(int position);

OC_API oc_status oc_context_create(const oc_backend *backend, oc_context **context);
OC_API void oc_context_destroy(oc_context *context);

/* The most threads a call may use, up to 1024. The default, 0, leaves it to OpenMP, but
 * means 1 in a forked process. */
OC_API oc_status oc_context_set_threads(oc_context *context, int threads);

/* A call with more bytes of memory traffic than this reads ahead and writes past the cache. -1
 * restores the default, which is half of the last-level cache. It changes speed, never results. */
OC_API oc_status oc_context_set_streaming_threshold(oc_context *context, int64_t bytes);

/* The stream on which a device backend queues its work. */
OC_API oc_status oc_context_set_stream(oc_context *context, void *stream);

/* Why the most recent failing call failed. The text lasts until the next call on the context. */
OC_API const char *oc_context_error(const oc_context *context);

/* Operands that may be a number or a tensor */

typedef enum {
    OC_OPERAND_BOOL = 1,
    OC_OPERAND_INT,
    OC_OPERAND_FLOAT,
    OC_OPERAND_TENSOR,
} oc_operand_kind;

typedef struct {
    oc_operand_kind kind;
    union {
        bool boolean;
        int64_t integer;
        double real;
        const DLTensor *tensor;
    } as;
} oc_operand;

static inline oc_operand oc_bool(bool value)
{
    oc_operand operand;
    operand.kind = OC_OPERAND_BOOL;
    operand.as.boolean = value;
    return operand;
}

static inline oc_operand oc_int(int64_t value)
{
    oc_operand operand;
    operand.kind = OC_OPERAND_INT;
    operand.as.integer = value;
    return operand;
}

static inline oc_operand oc_float(double value)
{
    oc_operand operand;
    operand.kind = OC_OPERAND_FLOAT;
    operand.as.real = value;
    return operand;
}

static inline oc_operand oc_tensor(const DLTensor *tensor)
{
    oc_operand operand;
    operand.kind = OC_OPERAND_TENSOR;
    operand.as.tensor = tensor;
    return operand;
}

/* copysign: x's magnitude with y's sign, in x's dtype */

/* The shape that x and y broadcast to, which is that of copysign's result. It reads only their
 * ranks and shapes. */
OC_API oc_status oc_broadcast_shape(oc_context *context, const DLTensor *x, oc_operand y, int *rank,
                                    int64_t shape[OC_MAX_RANK]);

OC_API oc_status oc_copysign(oc_context *context, const DLTensor *x, oc_operand y,
                             const DLTensor *out);
OC_API oc_status oc_copysign_inplace(oc_context *context, const DLTensor *x, oc_operand y);

/* dx has x's shape and dy has y's. dy may be NULL, and must be when y is a number. */
OC_API oc_status oc_copysign_grad(oc_context *context, const DLTensor *x, oc_operand y,
                                  const DLTensor *dout, const DLTensor *dx, const DLTensor *dy);

/* signbit, negative and abs. The result of signbit is bool, and negative refuses bool. */

OC_API oc_status oc_signbit(oc_context *context, const DLTensor *x, const DLTensor *out);

OC_API oc_status oc_negative(oc_context *context, const DLTensor *x, const DLTensor *out);
OC_API oc_status oc_negative_inplace(oc_context *context, const DLTensor *x);
OC_API oc_status oc_negative_grad(oc_context *context, const DLTensor *x, const DLTensor *dout,
                                  const DLTensor *dx);

OC_API oc_status oc_abs(oc_context *context, const DLTensor *x, const DLTensor *out);
OC_API oc_status oc_abs_inplace(oc_context *context, const DLTensor *x);
OC_API oc_status oc_abs_grad(oc_context *context, const DLTensor *x, const DLTensor *dout,
                             const DLTensor *dx);

/* where: x where the bool `condition` is true, and y elsewhere. The three broadcast together. */

OC_API oc_status oc_where(oc_context *context, const DLTensor *condition, const DLTensor *x,
                          oc_operand y, const DLTensor *out);

/* dx has x's shape and dy has y's. dy may be NULL, and must be when y is a number. */
OC_API oc_status oc_where_grad(oc_context *context, const DLTensor *condition, const DLTensor *x,
                               oc_operand y, const DLTensor *dout, const DLTensor *dx,
                               const DLTensor *dy);

/* masked_fill: x, with `value` where the bool `mask` is true. The mask broadcasts to x's shape. */

OC_API oc_status oc_masked_fill(oc_context *context, const DLTensor *x, const DLTensor *mask,
                                oc_operand value, const DLTensor *out);
OC_API oc_status oc_masked_fill_inplace(oc_context *context, const DLTensor *x,
                                        const DLTensor *mask, oc_operand value);

/* dvalue has rank 0 and dout's dtype. It may be NULL, and must be when value is a number. */
OC_API oc_status oc_masked_fill_grad(oc_context *context, const DLTensor *x, const DLTensor *mask,
                                     oc_operand value, const DLTensor *dout, const DLTensor *dx,
                                     const DLTensor *dvalue);

/* astype: x's numbers in `dtype`, which must be out's. Either may also be a float8. */

OC_API oc_status oc_astype(oc_context *context, const DLTensor *x, DLDataType dtype,
                           const DLTensor *out);

/* index_fill: x, with the slices at `index` along `axis` set to `value` */

OC_API oc_status oc_index_fill(oc_context *context, const DLTensor *x, oc_operand axis,
                               const DLTensor *index, oc_operand value, const DLTensor *out);
OC_API oc_status oc_index_fill_inplace(oc_context *context, const DLTensor *x, oc_operand axis,
                                       const DLTensor *index, oc_operand value);

/* dvalue has rank 0 and dout's dtype. It may be NULL, and must be when value is a number. */
OC_API oc_status oc_index_fill_grad(oc_context *context, const DLTensor *x, oc_operand axis,
                                    const DLTensor *index, oc_operand value, const DLTensor *dout,
                                    const DLTensor *dx, const DLTensor *dvalue);

/* index_select: the slices of x at `index`, which has rank 1, along `axis` */

OC_API oc_status oc_index_select(oc_context *context, const DLTensor *x, int64_t axis,
                                 const DLTensor *index, const DLTensor *out);
OC_API oc_status oc_index_select_grad(oc_context *context, const DLTensor *x, int64_t axis,
                                      const DLTensor *index, const DLTensor *dout,
                                      const DLTensor *dx);

/* gather: the elements of x at `index` along `axis`. The index has the shape of the result, which
 * is x's on every other axis. */

OC_API oc_status oc_gather(oc_context *context, const DLTensor *x, int64_t axis,
                           const DLTensor *index, const DLTensor *out);
OC_API oc_status oc_gather_grad(oc_context *context, const DLTensor *x, int64_t axis,
                                const DLTensor *index, const DLTensor *dout, const DLTensor *dx);

/* scatter: x, with the elements that gather would take set to those of `src`, which is a number or
 * has the index's shape. Of several for one place, the last along the axis stays. */

OC_API oc_status oc_scatter(oc_context *context, const DLTensor *x, int64_t axis,
                            const DLTensor *index, oc_operand src, const DLTensor *out);
OC_API oc_status oc_scatter_inplace(oc_context *context, const DLTensor *x, int64_t axis,
                                    const DLTensor *index, oc_operand src);

/* dsrc may be NULL, and must be when src is a number. */
OC_API oc_status oc_scatter_grad(oc_context *context, const DLTensor *x, int64_t axis,
                                 const DLTensor *index, oc_operand src, const DLTensor *dout,
                                 const DLTensor *dx, const DLTensor *dsrc);

/* apply: out[i] = f(x[i])
 *
 * f reads from `in` and writes to `out`, which hold x's dtype and never overlap. It returns 0, or
 * a status of its own, which ends the call and is returned unchanged.
 */

enum {
    OC_APPLY_NEEDS_GRAD = 1, /* x needs a gradient, so the call is refused. */
};

/* Called once for each element, in row-major order, on the calling thread. After a failure, the
 * elements before the failing one hold their results and the rest are unchanged. */
typedef int (*oc_element_function)(const void *in, void *out, void *user);

/* A pure function of each of `count` contiguous elements. Called in any order and from several
 * threads. After a failure, any of the results may have been written. */
typedef int (*oc_block_function)(const void *in, void *out, int64_t count, void *stream,
                                 void *user);

OC_API oc_status oc_apply(oc_context *context, const DLTensor *x, unsigned flags,
                          oc_element_function f, void *user, const DLTensor *out);
OC_API oc_status oc_apply_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                                  oc_element_function f, void *user);
OC_API oc_status oc_apply_blocks(oc_context *context, const DLTensor *x, unsigned flags,
                                 oc_block_function f, void *user, const DLTensor *out);
OC_API oc_status oc_apply_blocks_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                                         oc_block_function f, void *user);

#ifdef __cplusplus
}
#endif

#endif
