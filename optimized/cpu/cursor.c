#include "optimized/cpu/cursor.h"

#include "optimized/cpu/axes.h"

void oc_cursor_open(oc_cursor *cursor, const oc_context *context, const oc_view *view)
{
    oc_view *own = &cursor->view;
    oc_view_assign(own, view);
    oc_merge_axes(&own, 1);
    cursor->period = own->axes[0].stride == 0 ? own->count / own->axes[0].length : own->count;
    if (own->rank == 1)
        oc_insert_axis(own, 0);
    cursor->rows = oc_rows_for(context, view);
    cursor->position = cursor->offset = cursor->held_start = cursor->held_count = 0;
    for (int axis = 0; axis < own->rank; axis++)
        cursor->index[axis] = 0;
}

static void seek(oc_cursor *cursor, int64_t position)
{
    if (position == cursor->position)
        return;
    cursor->position = position;
    cursor->offset = 0;
    for (int axis = cursor->view.rank - 1; axis >= 0; axis--) {
        struct oc_axis it = cursor->view.axes[axis];
        cursor->index[axis] = position % it.length;
        cursor->offset += cursor->index[axis] * it.stride;
        position /= it.length;
    }
}

/* Moves `steps` along an axis, at most to its end, and carries into the axes before it. */
static void carry(oc_cursor *cursor, int axis, int64_t steps)
{
    for (; axis >= 0; axis--, steps = 1) {
        struct oc_axis it = cursor->view.axes[axis];
        if (cursor->index[axis] + steps < it.length) {
            cursor->index[axis] += steps;
            cursor->offset += steps * it.stride;
            return;
        }
        cursor->offset -= cursor->index[axis] * it.stride;
        cursor->index[axis] = 0;
    }
}

/* Steps over `count` elements of the current row, and returns the address of the first. */
static char *take(oc_cursor *cursor, int64_t count)
{
    char *first = cursor->view.data + cursor->offset;
    cursor->position += count;
    carry(cursor, cursor->view.rank - 1, count);
    return first;
}

char *oc_cursor_address(oc_cursor *cursor, int64_t position)
{
    seek(cursor, position);
    return cursor->view.data + cursor->offset;
}

int64_t oc_cursor_stride(const oc_cursor *cursor)
{
    return cursor->view.axes[cursor->view.rank - 1].stride;
}

int64_t oc_cursor_rest_of_row(oc_cursor *cursor, int64_t position)
{
    int last = cursor->view.rank - 1;
    seek(cursor, position);
    return cursor->view.axes[last].length - cursor->index[last];
}

static bool is_contiguous(oc_cursor *cursor, int64_t start, int64_t count)
{
    return count <= oc_cursor_rest_of_row(cursor, start) &&
           oc_cursor_stride(cursor) == cursor->view.dtype->width;
}

/* Copies the next `count` elements to or from the scratch block, as many whole rows at a time as
 * there are. */
static void exchange(oc_cursor *cursor, int64_t count, bool into_view)
{
    int last = cursor->view.rank - 1, width = cursor->view.dtype->width;
    struct oc_axis inner = cursor->view.axes[last], outer = cursor->view.axes[last - 1];
    oc_grid block = {cursor->scratch, inner.length * width, width};
    while (count > 0) {
        int64_t columns = oc_min(count, inner.length - cursor->index[last]), rows = 1;
        oc_grid memory = {cursor->view.data + cursor->offset, outer.stride, inner.stride};
        if (columns == inner.length) {
            rows = oc_min(count / columns, outer.length - cursor->index[last - 1]);
            cursor->position += rows * columns;
            carry(cursor, last - 1, rows);
        } else {
            take(cursor, columns);
        }
        cursor->rows->copy_grid(&(oc_copy){into_view ? memory : block, into_view ? block : memory,
                                           .rows = rows, .columns = columns});
        block.data += rows * columns * width;
        count -= rows * columns;
    }
}

const void *oc_cursor_read(oc_cursor *cursor, int64_t start, int64_t count)
{
    if (is_contiguous(cursor, start, count))
        return take(cursor, count);

    /* A broadcast operand shows the same elements again and again. Name a range by the first place
     * where they occur, and it is gathered once. */
    if (oc_cursor_stride(cursor) == 0 && count <= oc_cursor_rest_of_row(cursor, start))
        start -= cursor->index[cursor->view.rank - 1];
    start %= cursor->period;
    if (start != cursor->held_start || count > cursor->held_count) {
        exchange(cursor, count, false);
        cursor->held_start = start;
        cursor->held_count = count;
    }
    return cursor->scratch;
}

const void *oc_cursor_read_or_repeat(oc_cursor *cursor, int64_t start, int64_t count,
                                     bool *repeated)
{
    *repeated = oc_cursor_stride(cursor) == 0 && count <= oc_cursor_rest_of_row(cursor, start);
    return *repeated ? take(cursor, count) : oc_cursor_read(cursor, start, count);
}

void *oc_cursor_reserve(oc_cursor *cursor, int64_t start, int64_t count)
{
    return is_contiguous(cursor, start, count) ? cursor->view.data + cursor->offset
                                               : cursor->scratch;
}

void oc_cursor_commit(oc_cursor *cursor, int64_t count)
{
    if (is_contiguous(cursor, cursor->position, count))
        take(cursor, count);
    else
        exchange(cursor, count, true);
}
