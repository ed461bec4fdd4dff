#include "optimized/cpu/offsets.h"

#include <stdlib.h>

enum {
    FEWEST_COLUMNS = 8, /* A smaller matrix is slower than its single elements. */
    FEWEST_IN_A_MATRIX = 64,
    IN_BLOCK = OC_TABLE_ELEMENTS / 2,
};

static void repeat_offsets(int32_t *offsets, int64_t count, int64_t times, int64_t stride)
{
    for (int64_t step = 1; step < times; step++)
        for (int64_t i = 0; i < count; i++)
            offsets[step * count + i] = offsets[i] + (int32_t)(step * stride);
}

static void list_runs(oc_table *t, const oc_view *view, const int64_t extents[])
{
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        if (t->count == 1 && view->axes[axis].stride == t->run_bytes) {
            t->run_bytes *= extents[axis];
        } else {
            repeat_offsets(t->offsets, t->count, extents[axis], view->axes[axis].stride);
            t->count *= extents[axis];
        }
    }
}

/* A matrix is the last axis, and the other along which the view lies closest. */
static bool list_matrices(oc_table *t, const oc_view *view, const int64_t extents[])
{
    const struct oc_axis *axes = view->axes;
    int last = view->rank - 1, down = -1, width = view->dtype->width;
    for (int axis = 0; axis < last; axis++)
        if (extents[axis] > 1 && (down < 0 || llabs(axes[axis].stride) < llabs(axes[down].stride)))
            down = axis;
    if (down < 0 || axes[last].stride == width || axes[last].stride == 0 ||
        extents[last] < FEWEST_COLUMNS || extents[last] * extents[down] < FEWEST_IN_A_MATRIX)
        return false;
    t->matrix = (oc_copy){{NULL, 0, width},
                          {NULL, axes[down].stride, axes[last].stride},
                          .rows = extents[down],
                          .columns = extents[last]};
    t->offsets[IN_BLOCK] = 0;
    for (int64_t axis = last - 1, dense = width * extents[last]; axis >= 0;
         dense *= extents[axis--]) {
        if (axis == down) {
            t->matrix.to.row_stride = dense;
            continue;
        }
        repeat_offsets(t->offsets, t->count, extents[axis], axes[axis].stride);
        repeat_offsets(t->offsets + IN_BLOCK, t->count, extents[axis], dense);
        t->count *= extents[axis];
    }
    return true;
}

void oc_table_make(oc_table *t, const oc_context *context, const oc_view *view,
                   const int64_t extents[], bool takes_repeats)
{
    t->needs_block = false;
    t->repeated = view && takes_repeats;
    for (int axis = 0; view && axis < view->rank; axis++)
        t->repeated &= extents[axis] == 1 || view->axes[axis].stride == 0;
    t->run_bytes = view ? view->dtype->width : 0;
    if (!view || t->repeated)
        return;
    t->count = 1;
    t->offsets[0] = 0;
    t->kernel = list_matrices(t, view, extents) ? oc_rows_for(context, view)->copy_grid : NULL;
    if (!t->kernel)
        list_runs(t, view, extents);
    t->needs_block = t->kernel || t->count > 1;
}

/* Each run is moved `unit` bytes at a time. The last move may cover some bytes again. */
OC_INLINE void move_runs(const oc_table *t, char *flat, char *corner, bool gathers, int64_t ahead,
                         int64_t bytes, int64_t unit)
{
#pragma GCC unroll 4
    for (int64_t i = 0, count = t->count; i < count; i++, flat += bytes) {
        char *run = corner + t->offsets[i], *to = gathers ? flat : run;
        const char *from = gathers ? run : flat;
        if (ahead)
            oc_prefetch_far(run, ahead, unit == 32 ? bytes : 1);
        if (bytes > unit)
            memcpy(to, from, (size_t)unit);
        for (int64_t at = unit; unit == 32 && at < bytes - unit; at += unit)
            memcpy(to + at, from + at, (size_t)unit);
        memcpy(to + bytes - unit, from + bytes - unit, (size_t)unit);
    }
}

OC_INLINE void move_any_runs(const oc_table *t, char *flat, char *corner, bool gathers,
                             int64_t ahead)
{
#define MOVE_IF(condition, size, unit)                                                             \
    if (condition) {                                                                               \
        move_runs(t, flat, corner, gathers, ahead, size, unit);                                    \
        return;                                                                                    \
    }
    const int64_t bytes = t->run_bytes;
    MOVE_IF(bytes == 1, 1, 1)
    MOVE_IF(bytes == 2, 2, 2)
    MOVE_IF(bytes == 3, 3, 2)
    MOVE_IF(bytes == 4, 4, 4)
    MOVE_IF(bytes < 8, bytes, 4)
    MOVE_IF(bytes == 8, 8, 8)
    MOVE_IF(bytes < 16, bytes, 8)
    MOVE_IF(bytes <= 32, bytes, 16)
    move_runs(t, flat, corner, gathers, ahead, bytes, 32);
}

static void move_matrices(const oc_table *t, char *flat, char *corner, bool gathers, int64_t ahead)
{
    oc_copy copy = t->matrix;
    if (!gathers) {
        copy.to = t->matrix.from;
        copy.from = t->matrix.to;
    }
    for (int64_t i = 0; i < t->count; i++) {
        (gathers ? &copy.from : &copy.to)->data = corner + t->offsets[i];
        (gathers ? &copy.to : &copy.from)->data = flat + t->offsets[IN_BLOCK + i];
        if (ahead && gathers)
            copy.ahead = oc_grid_moved(copy.from, ahead);
        t->kernel(&copy);
    }
}

void oc_table_copy(const oc_table *t, char *flat, char *corner, bool gathers, int64_t ahead)
{
    if (t->kernel)
        move_matrices(t, flat, corner, gathers, ahead);
    else if (ahead)
        move_any_runs(t, flat, corner, gathers, ahead);
    else if (gathers)
        move_any_runs(t, flat, corner, true, 0);
    else
        move_any_runs(t, flat, corner, false, 0);
}
