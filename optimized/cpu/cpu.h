/* The CPU backend's operations, and what all its files share. */
#ifndef OC_CPU_CPU_H
#define OC_CPU_CPU_H

#include "core/context.h"
#include "optimized/cpu/rows/rows.h"

static inline const oc_rows *oc_rows_of(const oc_context *context)
{
    return context->backend->kernels;
}

static inline const oc_width_rows *oc_rows_for(const oc_context *context, const oc_view *view)
{
    return oc_rows_of(context)->by_width[view->dtype->width];
}

static inline const oc_width_loops *oc_loops_for(const oc_context *context, const oc_view *view)
{
    return oc_rows_of(context)->loops[view->dtype->width];
}

void oc_cpu_copy(const oc_context *context, const oc_view *from, const oc_view *to);
void oc_cpu_zero(const oc_context *context, const oc_view *out);

/* Refuses the call if an index is outside its axis. `wrap` is as in oc_indexed. */
oc_status oc_cpu_check_index(oc_context *context, const oc_call *call, int64_t *wrap);

/* Each takes all forms of its operations. Those with an index need it checked. */
oc_kernel oc_cpu_elementwise, oc_cpu_apply, oc_cpu_index_fill;
oc_status oc_cpu_scatter(oc_context *context, const oc_call *call, int64_t wrap);

oc_status oc_cpu_gather(oc_context *context, const oc_call *call, int64_t wrap);
oc_status oc_cpu_gather_gradient(oc_context *context, const oc_call *call, int64_t wrap);

#endif
