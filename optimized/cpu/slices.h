/* index_fill in place, visiting the selected slices and nothing else. */
#ifndef OC_CPU_SLICES_H
#define OC_CPU_SLICES_H

#include "optimized/cpu/cpu.h"

/* Element i of a checked index of rank 1, counted from the start of the call's axis. */
static inline int64_t oc_slice_position(const oc_view *index, int64_t i, int64_t axis_length)
{
    return oc_position_at(index->data + i * index->axes[0].stride, index->dtype->width,
                          axis_length);
}

/* `out` must not be empty. */
oc_status oc_fill_slices(oc_context *context, const oc_view *index, int axis, uint64_t bits,
                         const oc_view *out);

#endif
