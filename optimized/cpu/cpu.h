/* The CPU backend's operations, and what all its files share. */
#ifndef OC_CPU_CPU_H
#define OC_CPU_CPU_H

#include "core/context.h"
#include "optimized/cpu/rows/rows.h"

static inline int64_t oc_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t oc_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t oc_divide_up(int64_t total, int64_t part)
{
    return total / part + (total % part != 0);
}

static inline const oc_rows *oc_rows_of(const oc_context *context)
{
    return context->backend->kernels;
}

static inline const oc_width_rows *oc_rows_for(const oc_context *context, const oc_view *view)
{
    return oc_rows_of(context)->by_width[view->dtype->width];
}

oc_status oc_cpu_copysign(oc_context *context, const oc_view *x, const oc_view *y, bool negative,
                          const oc_view *out);
oc_status oc_cpu_copysign_grad(oc_context *context, const oc_view *x, const oc_view *y,
                               bool negative, const oc_view *dout, const oc_view *dx);
oc_status oc_cpu_index_fill(oc_context *context, const oc_view *x, const oc_selection *selection,
                            uint64_t value_bits, const oc_view *out);
oc_status oc_cpu_index_fill_grad(oc_context *context, const oc_view *dout,
                                 const oc_selection *selection, const oc_view *dx,
                                 const oc_view *dvalue);
oc_status oc_cpu_apply(oc_context *context, const oc_view *x, const oc_function *f,
                       const oc_view *out);

#endif
