/* An elementwise computation: a row kernel, and the views that its rows come from. */
#ifndef OC_CPU_JOB_H
#define OC_CPU_JOB_H

#include "optimized/cpu/cpu.h"

#include <stdatomic.h>

/* The roles of oc_row. */
enum {
    OC_OUT,
    OC_FIRST,
    OC_SECOND,
    OC_CONTROL,
    OC_ROLES,
};

typedef struct {
    const oc_view *views[OC_ROLES]; /* All of one shape. NULL for a role that is not used. */
    oc_row_kernel *kernel;
    uint64_t constant;
    void *user;
    const atomic_int *failure; /* Optional: once it is not 0, the kernel writes nothing more. */
    oc_slice_kernel *sliced;   /* Optional: the kernel, for adjacent rows under a repeated mask. */
} oc_job;

/* If so, a scratch block that was given to the kernel may hold anything. */
static inline bool oc_job_failed(const oc_job *job)
{
    return job->failure && atomic_load_explicit(job->failure, memory_order_relaxed) != 0;
}

#endif
