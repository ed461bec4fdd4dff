/* The body of a vector instruction set's table. The including file supplies VECTOR_BYTES, `native`,
 * store_streaming(), fence(), load_slices(), turn_slices(), INTERLEAVE, TABLE, and the NARROWER
 * table. */
#include "optimized/cpu/rows/rows.h"

typedef native unaligned __attribute__((aligned(1), may_alias));

OC_INLINE void stream_lines(void *to, const void *from, int64_t bytes)
{
#pragma GCC unroll 16
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES)
        store_streaming((char *)to + i, *(const unaligned *)((const char *)from + i));
}

OC_INLINE void copy_run(char *to, const char *from, int64_t bytes, const char *ahead, bool streams)
{
    int64_t at = streams ? oc_min(bytes, (int64_t)(-(uintptr_t)to % OC_LINE_BYTES)) : 0;
    if (at > 0)
        memcpy(to, from, (size_t)at);
    for (; at + OC_LINE_BYTES <= bytes; at += OC_LINE_BYTES) {
        if (ahead)
            oc_prefetch_far(ahead, at, 1);
        if (streams)
            stream_lines(to + at, from + at, OC_LINE_BYTES);
        else
            memcpy(to + at, from + at, OC_LINE_BYTES);
    }
    if (at < bytes)
        memcpy(to + at, from + at, (size_t)(bytes - at));
}

static void stream(void *to, const void *from, int64_t bytes)
{
    copy_run(to, from, bytes, NULL, true);
}

static void copy_flat_rows(const oc_copy *shared, int64_t bytes)
{
    const oc_copy c = *shared; /* A copy, which the stores cannot alias. */
    for (int64_t row = 0; row < c.rows; row++) {
        char *to = oc_grid_at(c.to, row, 0).data, *from = oc_grid_at(c.from, row, 0).data;
        const char *ahead = oc_grid_moved(c.ahead, row * c.ahead.row_stride).data;
        if (c.stream)
            copy_run(to, from, bytes, ahead, true);
        else if (ahead)
            copy_run(to, from, bytes, ahead, false);
        else if (bytes > 16 * OC_LINE_BYTES)
            memcpy(to, from, (size_t)bytes);
        else
            copy_run(to, from, bytes, NULL, false);
    }
}

#include "optimized/cpu/rows/loops.h"

#define BITS 8
#include "optimized/cpu/rows/vector_template.h"
#define BITS 16
#include "optimized/cpu/rows/vector_template.h"
#define BITS 32
#include "optimized/cpu/rows/vector_template.h"
#define BITS 64
#include "optimized/cpu/rows/vector_template.h"

#include "optimized/cpu/rows/table.h"
