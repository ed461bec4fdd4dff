/* The one place that starts threads. */
#ifndef OC_CPU_PARALLEL_H
#define OC_CPU_PARALLEL_H

#include "optimized/cpu/cpu.h"

typedef void oc_task_range(const void *work, int64_t begin, int64_t end);

/* Runs tasks [0, count), in ranges that do not overlap. Streaming stores are visible to the
 * caller when it returns. */
void oc_parallel(const oc_context *context, int64_t traffic, int64_t count, oc_task_range *run,
                 const void *work);

/* The same, in the default mode of floating-point arithmetic. The host program may have set
 * flush-to-zero or a rounding mode, and each thread keeps its own. */
void oc_parallel_rounding(const oc_context *context, int64_t traffic, int64_t count,
                          oc_task_range *run, const void *work);

/* Tasks [0, count), which need scratch memory. Each thread takes an equal share of them. */
typedef struct {
    void (*run)(const void *work, int64_t task, char *scratch);
    const void *work;
    int64_t count, traffic;
    bool rounds; /* As in oc_parallel_rounding(). */
    int threads;
    int64_t lines; /* Of each thread's scratch, which starts on one. */
    char *memory;
} oc_shares;

/* With 0 bytes, the scratch is NULL. If it succeeds, oc_shares_run() must follow, and frees it. */
oc_status oc_shares_allocate(oc_context *context, oc_shares *shares, int64_t bytes);
void oc_shares_run(const oc_context *context, oc_shares *shares);

#endif
