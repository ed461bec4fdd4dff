/* Shares a list of cases, and the memory for them, among workers. Each takes a range of neighbours,
 * which keeps a framework's caches warm. One that is done takes over half of another's. */
#ifndef HARNESS_SCHEDULE_H
#define HARNESS_SCHEDULE_H

#include "harness/ports/arena.h"

typedef struct schedule schedule;

schedule *schedule_create(size_t count, int workers, int64_t memory_bytes);
void schedule_free(schedule *s);

/* Whether the worker has positions left, after taking some over if need be. */
bool schedule_has_work(schedule *s, int worker);

/* The next position of its range. False at the end. */
bool schedule_take(schedule *s, int worker, size_t *position);

/* It will get the last `count` positions again. */
void schedule_put_back(schedule *s, int worker, size_t count);

/* Waits until the worker may use that much. To make room, it may give up the pages of `memory`. */
void schedule_reserve(schedule *s, int worker, int64_t bytes, const arena *memory);
void schedule_release(schedule *s, int worker, const arena *memory);

#endif
