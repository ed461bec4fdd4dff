/* The view is taken as [outer][axis][inner], in the order of its memory. */
#include "optimized/cpu/slices.h"

#include "core/bits.h"
#include "optimized/cpu/axes.h"
#include "optimized/cpu/cursor.h"
#include "optimized/cpu/parallel.h"

#include <stdlib.h>

typedef struct {
    const oc_context *context;
    const char *origin;
    oc_view outer, inner; /* Each with the other axes at position 0. */
    int64_t stride;       /* Of the axis. */
    const int64_t *positions;
    int64_t count;
    uint64_t bits;
    bool stream;
} slicing;

static void split_axes(slicing *s, const oc_view *out, int selected_axis)
{
    s->origin = out->data;
    s->stride = out->axes[selected_axis].stride;
    oc_view_scalar(&s->outer, out->dtype, out->data);
    oc_view_scalar(&s->inner, out->dtype, out->data);
    for (int axis = 0; axis < out->rank; axis++) {
        struct oc_axis it = out->axes[axis];
        if (axis == selected_axis)
            continue;
        oc_view *side =
            s->stride != 0 && llabs(it.stride) > llabs(s->stride) ? &s->outer : &s->inner;
        side->axes[side->rank++] = it;
        side->count *= it.length;
    }
    oc_follow_memory((oc_view *[]){&s->outer}, 1);
    oc_follow_memory((oc_view *[]){&s->inner}, 1);
    oc_merge_axes((oc_view *[]){&s->inner}, 1);
}

/* For slices that are flat and short. A task is a slice. */
static void fill_short_slices(const void *work, int64_t begin, int64_t end)
{
    const slicing *s = work;
    oc_cursor outer;
    oc_cursor_open(&outer, s->context, &s->outer);
    oc_row row = {.stream = s->stream, .constant = s->bits};
    for (int64_t at = begin / s->count; at * s->count < end; at++) {
        int64_t first = oc_max(0, begin - at * s->count),
                last = oc_min(s->count, end - at * s->count);
        row.out = oc_cursor_address(&outer, at) + (s->inner.data - s->origin);
        outer.rows->fill_at(&row, s->positions + first, last - first, s->stride, s->inner.count);
    }
}

/* Fills elements [begin, end) of the inner view, moved by `shift` bytes. */
static void fill_inner(const slicing *s, oc_cursor *inner, ptrdiff_t shift, int64_t begin,
                       int64_t end)
{
    int64_t stride = oc_cursor_stride(inner);
    oc_element value;
    oc_store_bits(&value, s->inner.dtype->width, s->bits);
    for (int64_t count; begin < end; begin += count) {
        count = oc_min(oc_cursor_rest_of_row(inner, begin), end - begin);
        char *first = oc_cursor_address(inner, begin) + shift;
        if (stride == s->inner.dtype->width)
            inner->rows->fill(&(oc_row){.out = first, .stream = s->stream, .constant = s->bits}, 0,
                              count);
        else
            inner->rows->copy_grid(&(oc_copy){
                {first, 0, stride}, {(char *)&value, 0, 0}, .rows = 1, .columns = count});
    }
}

/* A task is one element, so that even a single slice is shared among the threads. */
static void fill_slices(const void *work, int64_t begin, int64_t end)
{
    const slicing *s = work;
    int64_t size = s->inner.count, slice = begin / size;
    oc_cursor outer, inner;
    oc_cursor_open(&outer, s->context, &s->outer);
    oc_cursor_open(&inner, s->context, &s->inner);
    for (int64_t row = slice / s->count, i = slice % s->count; slice * size < end; row++, i = 0) {
        ptrdiff_t shift = oc_cursor_address(&outer, row) - s->origin;
        for (; i < s->count && slice * size < end; i++, slice++)
            fill_inner(s, &inner, shift + s->positions[i] * s->stride,
                       oc_max(0, begin - slice * size), oc_min(size, end - slice * size));
    }
}

static int compare_positions(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Sorts and drops repeats, so that no two threads write to one place. `sorted` has room for twice
 * the count: if the axis is short enough, the second half is a bitmap of it. */
static int64_t sort_distinct(const oc_view *index, int64_t length, int64_t *sorted)
{
    int64_t words = oc_divide_up(length, 64), count = 0;
    if (words > index->count) {
        for (int64_t i = 0; i < index->count; i++)
            sorted[i] = oc_slice_position(index, i, length);
        qsort(sorted, (size_t)index->count, sizeof *sorted, compare_positions);
        for (int64_t i = 0; i < index->count; i++)
            if (count == 0 || sorted[i] != sorted[count - 1])
                sorted[count++] = sorted[i];
        return count;
    }
    uint64_t *bitmap = memset(sorted + index->count, 0, (size_t)words * sizeof *bitmap);
    for (int64_t i = 0; i < index->count; i++) {
        uint64_t position = (uint64_t)oc_slice_position(index, i, length);
        bitmap[position / 64] |= UINT64_C(1) << position % 64;
    }
    for (int64_t word = 0; word < words; word++)
        for (uint64_t rest = bitmap[word]; rest != 0; rest &= rest - 1)
            sorted[count++] = 64 * word + __builtin_ctzll(rest);
    return count;
}

oc_status oc_fill_slices(oc_context *context, const oc_view *index, int axis, uint64_t bits,
                         const oc_view *out)
{
    enum {
        INLINE_POSITIONS = 256
    };
    if (index->count == 0)
        return OC_OK;
    int64_t inline_positions[2 * INLINE_POSITIONS], *positions = inline_positions;
    if (index->count > INLINE_POSITIONS)
        positions = oc_host_allocate(context, index->count, 2 * sizeof *positions);
    if (!positions)
        return OC_ERROR_MEMORY;

    slicing s;
    s.context = context;
    s.bits = bits;
    s.positions = positions;
    s.count = sort_distinct(index, out->axes[axis].length, positions);
    split_axes(&s, out, axis);
    int64_t slices = s.outer.count * s.count, slice_bytes = s.inner.count * out->dtype->width;
    int64_t traffic = slices * oc_max(slice_bytes, oc_min(llabs(s.stride), OC_LINE_BYTES));
    /* A cached store first reads its line, and in so large a tensor that read goes to memory. */
    s.stream = out->count > context->streaming_threshold / out->dtype->width;
    if (s.inner.rank == 1 && s.inner.axes[0].stride == out->dtype->width &&
        slice_bytes <= context->bytes_per_thread)
        oc_parallel(context, traffic, slices, fill_short_slices, &s);
    else
        oc_parallel(context, traffic, slices * s.inner.count, fill_slices, &s);

    if (positions != inline_positions)
        free(positions);
    return OC_OK;
}
