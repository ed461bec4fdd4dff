/* The one place that starts threads. */
#ifndef OC_CPU_PARALLEL_H
#define OC_CPU_PARALLEL_H

#include "optimized/cpu/cpu.h"

typedef void oc_task_range(const void *work, int64_t begin, int64_t end);

/* As many as `traffic` bytes in `count` tasks are worth, and at least one. */
int oc_count_threads(const oc_context *context, int64_t traffic, int64_t count);

/* Runs tasks [0, count), in ranges that do not overlap. Streaming stores are visible to the
 * caller when it returns. */
void oc_parallel(const oc_context *context, int64_t traffic, int64_t count, oc_task_range *run,
                 const void *work);

/* The same, in the default mode of floating-point arithmetic. The host program may have set
 * flush-to-zero or a rounding mode, and each thread keeps its own. */
void oc_parallel_rounding(const oc_context *context, int64_t traffic, int64_t count,
                          oc_task_range *run, const void *work);

#endif
