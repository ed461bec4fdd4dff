/* An index of a given order and sign. */
#ifndef HARNESS_INDICES_H
#define HARNESS_INDICES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t axis_length, distinct, length;
    int order, sign;
    bool is_mirrored; /* It has the last position, where otherwise it has the first. */
    uint64_t seed;
} index_plan;

/* One line of `length` indices, and after them `more`. Those repeat no position unless the line
 * does. For the caller to free. */
int64_t *make_indices(index_plan plan, int64_t more);

/* A short pattern for the buffer of an index of many lines. The line that starts at `offset` and
 * has that `stride` follows the plan. Any other is much the same, from another start. */
uint64_t *make_index_pattern(index_plan plan, int64_t offset, int64_t stride, int64_t *period);

#endif
