/* An elementwise computation: a row kernel, and the views that its rows come from. */
#ifndef OC_CPU_JOB_H
#define OC_CPU_JOB_H

#include "optimized/cpu/cpu.h"

#include <stdatomic.h>

/* A job's views are its outputs and then its inputs. */
enum {
    OC_OUT,
    OC_SECOND_OUT,
    OC_FIRST,
    OC_MASK = OC_FIRST + 2, /* Where the expressions take one. */
    OC_ROLES = OC_FIRST + OC_INPUTS,
};

/* What a kernel computes in a block of its own before it streams it out. It is small, so that the
 * stores of one block overlap the loads of the next. */
enum {
    OC_STEP_BYTES = 1024
};

typedef struct {
    const oc_view *views[OC_ROLES]; /* All of one shape. NULL for one that is not used. */
    oc_row_kernel *kernel;
    uint64_t constant;
    const void *user;
    bool takes_repeats;        /* Else a repeated input is spelled out for the kernel. */
    bool rounds;               /* It needs the default mode of floating-point arithmetic. */
    const atomic_int *failure; /* Optional: once it is not 0, the kernel writes nothing more. */
    oc_slice_kernel *sliced;   /* Optional: the kernel, for adjacent rows under a repeated mask. */
} oc_job;

/* Of the widest view. A scratch block holds as many elements as fit at this width. */
static inline int oc_job_width(const oc_job *job)
{
    int64_t width = 1;
    for (int role = 0; role < OC_ROLES; role++)
        width = oc_max(width, job->views[role] ? job->views[role]->dtype->width : 0);
    return (int)width;
}

/* Whether the kernel can take a row with that stride as it is. */
static inline bool oc_job_takes_stride(const oc_job *job, int role, int64_t stride)
{
    return stride == job->views[role]->dtype->width ||
           (stride == 0 && role >= OC_FIRST && job->takes_repeats);
}

/* If so, a scratch block that was given to the kernel may hold anything. */
static inline bool oc_job_failed(const oc_job *job)
{
    return job->failure && atomic_load_explicit(job->failure, memory_order_relaxed) != 0;
}

/* Runs a job over every element, in whatever order suits the memory. */
void oc_map(const oc_context *context, const oc_job *job);

#endif
