/* An index of a given order and sign. */
#ifndef HARNESS_INDICES_H
#define HARNESS_INDICES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t axis_length, distinct;
    int order, sign;
    bool is_mirrored; /* It has the last position, where otherwise it has the first. */
    uint64_t seed;
} index_plan;

/* `*count` indices, for the caller to free. */
int64_t *make_indices(index_plan plan, int64_t *count);

#endif
