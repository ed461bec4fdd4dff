/* The body of a vector instruction set's table. The including file supplies VECTOR_BYTES, `native`,
 * store_streaming(), fence(), load_slices(), INTERLEAVE, TABLE, and the NARROWER table. */
#include "optimized/cpu/rows/rows.h"

typedef native unaligned __attribute__((aligned(1), may_alias));

OC_INLINE void stream_lines(void *to, const void *from, int64_t bytes)
{
#pragma GCC unroll 16
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES)
        store_streaming((char *)to + i, *(const unaligned *)((const char *)from + i));
}

static void stream(void *to, const void *from, int64_t bytes)
{
    int64_t i = (int64_t)(-(uintptr_t)to % OC_LINE_BYTES);
    if (i > 0)
        memcpy(to, from, (size_t)(i < bytes ? i : bytes));
    for (; i + OC_LINE_BYTES <= bytes; i += OC_LINE_BYTES)
        stream_lines((char *)to + i, (const char *)from + i, OC_LINE_BYTES);
    if (i < bytes)
        memcpy((char *)to + i, (const char *)from + i, (size_t)(bytes - i));
}

/* For flat rows of at least a vector. The last move may cover some bytes again. */
static void copy_flat_rows(const oc_copy *shared, int64_t bytes)
{
    const oc_copy c = *shared; /* A copy, which the stores cannot alias. */
    for (int64_t row = 0, last = bytes - VECTOR_BYTES; row < c.rows; row++) {
        char *to = oc_grid_at(c.to, row, 0).data;
        const char *from = oc_grid_at(c.from, row, 0).data;
        bool streams = c.stream && (uintptr_t)to % OC_LINE_BYTES == 0 && bytes % OC_LINE_BYTES == 0;
        if (c.stream && !streams) {
            oc_prefetch_far(from, c.ahead, c.ahead ? bytes : 0);
            stream(to, from, bytes);
            continue;
        }
        for (int64_t at = 0; at < bytes; at += VECTOR_BYTES) {
            at = at < last ? at : last;
            if (c.ahead)
                oc_prefetch_far(from, at + c.ahead, 1);
            if (streams)
                store_streaming(to + at, *(const unaligned *)(from + at));
            else
                *(unaligned *)(to + at) = *(const unaligned *)(from + at);
        }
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
