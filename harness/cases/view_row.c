#include "harness/cases/view_row.h"

#include <stdlib.h>

view_row first_row(const view *v)
{
    view_row row = {.offset = v->offset, .length = 1, .stride = 1};
    for (int axis = v->rank - 1; axis >= 0 && v->count > 0; axis--) {
        if (v->shape[axis] == 1)
            continue;
        row.stride = row.length == 1 ? v->strides[axis] : row.stride;
        if (row.outer_count == 0 && v->strides[axis] == row.length * row.stride)
            row.length *= v->shape[axis];
        else
            row.outer[row.outer_count++] = (struct outer_axis){v->shape[axis], v->strides[axis], 0};
    }
    return row;
}

view_row first_row_in_memory(const view *v)
{
    view sorted = *v;
    for (int axis = 0; axis < v->rank && v->count > 0; axis++) {
        int64_t length = v->shape[axis], stride = length > 1 ? v->strides[axis] : 0;
        sorted.offset += stride < 0 ? (length - 1) * stride : 0;
        int place = axis;
        for (; place > 0 && sorted.strides[place - 1] < llabs(stride); place--) {
            sorted.shape[place] = sorted.shape[place - 1];
            sorted.strides[place] = sorted.strides[place - 1];
        }
        sorted.shape[place] = length;
        sorted.strides[place] = llabs(stride);
    }
    return first_row(&sorted);
}
