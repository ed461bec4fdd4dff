/* A formula as a row kernel. It adds what the plain loops lack: repeated inputs, several steps,
 * reading ahead and streaming stores. */
#ifndef OC_CPU_PROGRAM_H
#define OC_CPU_PROGRAM_H

#include "optimized/cpu/job.h"

typedef struct {
    const oc_rows *rows;
    int loop_count;
    oc_loop *loops[OC_MOST_STEPS];
    int out_width, widths[OC_INPUTS]; /* 0 for an input that is not used. */
    int64_t block;                    /* The elements that are computed at a time. */
} oc_program;

/* The job that writes the formula to `out`, or with NULL to rows of its first input's dtype. It
 * points to `program`. */
oc_job oc_program_job(oc_program *program, const oc_context *context, const oc_formula *formula,
                      const oc_view *out);

#endif
