/* What tests control in the emulated device, and what the shim's files share. */
#ifndef SHIM_SHIM_H
#define SHIM_SHIM_H

#include "cuda_runtime_api.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In which the blocks of a grid, and the threads of a block between two barriers, are run. */
typedef enum {
    SHIM_FORWARD,
    SHIM_REVERSED,
    SHIM_SHUFFLED,
} shim_order;

void shim_set_order(shim_order order);

/* Makes the stream call that follows `successes` others fail. Negative: none. */
void shim_fail_after(int successes);

/* Every call that queues work starts here. Aborts on the default stream. */
cudaError_t shim_use_stream(cudaStream_t stream);

/* As many as an H100 has, until this is called. */
void shim_set_multiprocessors(int count);

/* A wait is a synchronization, or an upload, which from pageable memory may wait too. */
void shim_note_wait(void);

int shim_count_stream_calls(void);
int shim_count_waits(void);
int shim_count_allocations(void);

/* Device memory is poisoned, except between these. */
void shim_enter_device(void);
void shim_leave_device(void);

__attribute__((noreturn)) void shim_abort(const char *why);

#ifdef __cplusplus
}
#endif

#endif
