/* Goes through a view row by row. Axes that continue each other make one row. */
#ifndef HARNESS_VIEW_ROW_H
#define HARNESS_VIEW_ROW_H

#include "harness/cases/call.h"

typedef struct {
    int64_t start;  /* How many elements came before. The view's count after the last row. */
    int64_t offset; /* Of its first element, in the buffer. */
    int64_t length, stride;

    int outer_count;
    struct outer_axis {
        int64_t length, stride, position;
    } outer[MAX_RANK]; /* Innermost first. */
} view_row;

/* In row-major order. */
view_row first_row(const view *v);

/* In the order that gives the longest rows, with no negative stride. */
view_row first_row_in_memory(const view *v);

static inline void next_row(view_row *row)
{
    row->start += row->length;
    for (struct outer_axis *axis = row->outer; axis < row->outer + row->outer_count; axis++) {
        row->offset += axis->stride;
        if (++axis->position < axis->length)
            return;
        row->offset -= axis->length * axis->stride;
        axis->position = 0;
    }
}

#endif
