/* Sums of elementwise terms, computed on the fly and added in float64.
 *
 * The order of the additions depends on the shapes alone, so a sum has the same bits for every
 * layout, thread count and instruction set. */
#ifndef OC_CPU_SUM_H
#define OC_CPU_SUM_H

#include "optimized/cpu/job.h"

/* `term` turns rows of the job's inputs into terms. `sums` has their rank, with length 1 on the
 * axes to sum over. If the job has an output, its kernel fills that in the same pass. */
oc_status oc_sum(oc_context *context, const oc_job *job, oc_row_kernel *term, const oc_view *sums);

#endif
