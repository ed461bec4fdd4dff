/* The one place that starts threads. */
#ifndef OC_CPU_PARALLEL_H
#define OC_CPU_PARALLEL_H

#include "optimized/cpu/cpu.h"

typedef void oc_task_range(const void *work, int64_t begin, int64_t end);

/* Runs tasks [0, count), one contiguous range to a thread, on as many threads as `traffic` bytes
 * are worth. Streaming stores are visible to the caller when it returns. */
void oc_parallel(const oc_context *context, int64_t traffic, int64_t count, oc_task_range *run,
                 const void *work);

#endif
