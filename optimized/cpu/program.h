/* A formula as a job. Most are one row kernel, and the others run several on a block at a time. */
#ifndef OC_CPU_PROGRAM_H
#define OC_CPU_PROGRAM_H

#include "optimized/cpu/job.h"

/* What the job's kernel needs to know. */
typedef struct {
    const oc_width_rows *rows;
    int kernel_count;
    oc_row_kernel *kernels[OC_MOST_STEPS];
    int out_width, in_width; /* The second is that of the first input. */
    int sides[2]; /* Of a select: the input that false and true choose, or -1 for zero. */
} oc_program;

/* The job that writes the formula to `out`. It points to `program`. */
oc_job oc_program_job(oc_program *program, const oc_context *context, const oc_formula *formula,
                      const oc_view *out);

/* Makes that job write another expression of the same inputs and constant in the same pass. */
void oc_program_add_output(oc_program *program, const oc_context *context, oc_job *job,
                           oc_expression expression, const oc_view *out);

/* The kernel of a select, which skips the input that a long run of its mask does not choose. */
oc_row_kernel oc_select_by_runs;

/* What any sum over terms of that shape needs, for the caller to free. It may be NULL. */
oc_status oc_sum_allocate(oc_context *context, const oc_view *shape, double **scratch);

/* `sums` has the rank of the terms, with length 1 on the axes to sum over. If there is an `other`,
 * the same pass writes the operation's other gradient to it. */
void oc_sum(const oc_context *context, const oc_formula *terms, const oc_view *sums,
            const oc_view *other, double *scratch);

#endif
