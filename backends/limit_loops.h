/* The loops of the memory limit. */
#ifndef BACKENDS_LIMIT_LOOPS_H
#define BACKENDS_LIMIT_LOOPS_H

#include <stdint.h>

enum {
    LIMIT_METHODS = 8,
    LINE_BYTES = 64,
};

/* Whole, aligned cache lines. */
typedef struct {
    char *data;
    int64_t count;
} line_range;

typedef struct {
    line_range read, updated, written;
} limit_job;

/* Goes through the three ranges side by side. What it writes, and ORs into what it updates, is the
 * OR of lines that it has read. */
void limit_move(limit_job job, int method_number, int threads);

#endif
