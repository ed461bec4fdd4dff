/* Sums of elementwise terms, computed on the fly and added in float64.
 *
 * The order of the additions depends on the shapes alone, so a sum has the same bits for every
 * layout, thread count and instruction set. */
#ifndef OC_CPU_SUM_H
#define OC_CPU_SUM_H

#include "optimized/cpu/job.h"

/* What any sum over terms of that shape needs, for the caller to free. It may be NULL. */
oc_status oc_sum_allocate(oc_context *context, const oc_view *shape, double **scratch);

/* `sums` has the rank of the terms, with length 1 on the axes to sum over. An `other` formula of
 * the same inputs, if there is one, is written to `other_out` in the same pass. */
void oc_sum(const oc_context *context, const oc_formula *terms, const oc_view *sums,
            const oc_formula *other, const oc_view *other_out, double *scratch);

#endif
