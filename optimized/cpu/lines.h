/* The operands of an indexed call as matrices: the indexed axis, and then the one along which its
 * lines lie closest. A line is the elements that differ only on the indexed axis. */
#ifndef OC_CPU_LINES_H
#define OC_CPU_LINES_H

#include "optimized/cpu/cpu.h"

typedef struct {
    oc_view source, target; /* Of x's shape. They are the same view if the call has only one. */
    oc_view plain, index;   /* Of the indexed shape. */
    int64_t axis_length, index_length, lines, matrices;
    int64_t wrap;       /* As in oc_indexed. */
    bool across;        /* Neighbouring lines are closer than the elements of one. */
    bool share_indices; /* All lines have the same. */
    int64_t traffic;    /* Of all four, in bytes. */
} oc_lines;

/* None may be empty. */
void oc_lines_arrange(oc_lines *l, const oc_view *source, const oc_view *target,
                      const oc_view *plain, const oc_view *index, int axis, int64_t wrap);

/* Whether there are too few indices to meet most of the cache lines. */
static inline bool oc_lines_are_sparse(const oc_lines *l)
{
    return l->index_length < l->axis_length / (OC_LINE_BYTES / l->source.dtype->width);
}

typedef enum {
    OC_BAND_TAKE,     /* From the source to the plain elements. */
    OC_BAND_PUT,      /* The target is the source with the plain elements put in. */
    OC_BAND_TAKE_OUT, /* The target is the source with the plain elements taken out. */
    OC_BAND_ADD,      /* The target is the sums of the plain elements, added in float64. */
} oc_band_task;

/* Whether bands are faster than a plain walk over the indices. A sum always needs them. */
bool oc_bands_pay(const oc_context *context, const oc_lines *l);

oc_status oc_run_bands(oc_context *context, const oc_lines *l, oc_band_task task);

/* Whether panels are faster still. These two only take or add. */
bool oc_panels_pay(const oc_context *context, const oc_lines *l, oc_band_task task);

oc_status oc_run_panels(oc_context *context, const oc_lines *l, oc_band_task task);

#endif
