/* Checks an index where it lies, without a copy. */
#include "core/bits.h"
#include "optimized/cpu/cursor.h"
#include "optimized/cpu/parallel.h"

#include <stdatomic.h>

enum {
    LONG_INDEX = 1 << 20 /* A shorter one may be in the cache. */
};

typedef struct {
    const oc_context *context;
    const oc_view *index;
    int64_t axis_length;
    atomic_bool *is_bad, *has_negatives;
} check;

static void check_range(const void *work, int64_t begin, int64_t end)
{
    const check *c = work;
    int width = c->index->dtype->width;
    oc_cursor cursor;
    oc_cursor_open(&cursor, c->context, c->index);
    for (int64_t count; begin < end; begin += count) {
        int64_t flat =
            oc_cursor_stride(&cursor) == width ? oc_cursor_rest_of_row(&cursor, begin) : 0;
        count = oc_min(oc_max(flat, OC_BLOCK_BYTES / width), end - begin);
        const void *indices = oc_cursor_read(&cursor, begin, count);
        int64_t distance = c->index->count > LONG_INDEX ? c->context->read_ahead : OC_BY_HARDWARE;
        oc_extremes found =
            oc_loops_for(c->context, c->index)->find_extremes(indices, count, distance);
        if (found.lowest < -c->axis_length || found.highest >= c->axis_length)
            *c->is_bad = true;
        if (found.lowest < 0 && !*c->has_negatives)
            *c->has_negatives = true;
    }
}

static oc_status refuse_first_bad_index(oc_context *context, const oc_call *call)
{
    const oc_view *index = oc_call_given_index(call);
    int width = index->dtype->width;
    int64_t length = oc_call_axis_length(call);
    oc_cursor cursor;
    oc_cursor_open(&cursor, context, index);
    for (int64_t i = 0; i < index->count; i++) {
        int64_t given = oc_sign_extend(oc_load_bits(oc_cursor_read(&cursor, i, 1), width), width);
        if (given < -length || given >= length)
            return oc_refuse_index(context, index->rank, i, given, call->axis, length);
    }
    return OC_REFUSE(context, "index changed during the call");
}

oc_status oc_cpu_check_index(oc_context *context, const oc_call *call, int64_t *wrap)
{
    const oc_view *index = oc_call_given_index(call);
    atomic_bool is_bad = false, has_negatives = false;
    if (index->count > 0)
        oc_parallel(context, index->count * index->dtype->width, index->count, check_range,
                    &(check){context, index, oc_call_axis_length(call), &is_bad, &has_negatives});
    *wrap = has_negatives ? oc_call_axis_length(call) : 0;
    return is_bad ? refuse_first_bad_index(context, call) : OC_OK;
}
