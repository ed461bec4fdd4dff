/* A formula as a row kernel. It adds what the plain loops lack: repeated inputs, several steps, a
 * second output, reading ahead and streaming stores. */
#ifndef OC_CPU_PROGRAM_H
#define OC_CPU_PROGRAM_H

#include "optimized/cpu/job.h"

typedef struct {
    const oc_rows *rows;
    int loop_count;
    oc_loops loops[OC_MOST_STEPS];
    oc_loops with_constant_b, second; /* Either may be empty. */
    int out_width, widths[OC_INPUTS]; /* 0 for an input that is not used. */
    int64_t block;                    /* The elements that are computed at a time. */
    int sides[2]; /* Of a select: the input that false and true choose, or -1 for zero. */
} oc_program;

/* The job that writes the formula to `out`, or with NULL to rows of its first input's dtype. It
 * points to `program`. */
oc_job oc_program_job(oc_program *program, const oc_context *context, const oc_formula *formula,
                      const oc_view *out);

/* Makes that job write another expression of the same inputs and constant in the same pass. */
void oc_program_add_output(oc_program *program, oc_job *job, oc_expression expression,
                           const oc_view *out);

/* What any sum over terms of that shape needs, for the caller to free. It may be NULL. */
oc_status oc_sum_allocate(oc_context *context, const oc_view *shape, double **scratch);

/* `sums` has the rank of the terms, with length 1 on the axes to sum over. An `other` formula of
 * the same inputs, if there is one, is written to `other_out` in the same pass. */
void oc_sum(const oc_context *context, const oc_formula *terms, const oc_view *sums,
            const oc_formula *other, const oc_view *other_out, double *scratch);

#endif
