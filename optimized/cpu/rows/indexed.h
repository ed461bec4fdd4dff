/* The loop that all indexed kernels share. */
#ifndef OC_CPU_ROWS_INDEXED_H
#define OC_CPU_ROWS_INDEXED_H

#include "optimized/cpu/rows/rows.h"

#include <stdlib.h>

/* The strides of a row, which are constants where it is inlined for a usual layout. */
typedef struct {
    int64_t plain, base, index, indexed, wrap;
    int index_width;
} oc_steps;

/* What a kernel does at an index. `line`, if it has one, does it for a cache line of flat plain
 * elements, which it writes past the cache. */
typedef struct {
    int plain_width, indexed_width;
    void (*one)(char *plain, char *indexed);
    void (*line)(char *plain, char *base, const char *index, oc_steps steps);
} oc_visitor;

OC_INLINE char *indexed_at(char *base, const char *index, int64_t i, oc_steps steps)
{
    int64_t position = oc_position_at(index + i * steps.index, steps.index_width, steps.wrap);
    return base + i * steps.base + position * steps.indexed;
}

OC_INLINE void visit_row(const oc_indexed *m, int64_t row, oc_steps steps, oc_visitor visit)
{
    const int64_t run = OC_LINE_BYTES / visit.plain_width;
    char *plain = oc_grid_at(m->plain, row, 0).data, *base = oc_grid_at(m->base, row, 0).data;
    const char *index = oc_grid_at(m->index, row, 0).data;
    int64_t i = 0, ahead_bytes = run * llabs(m->ahead.column_stride);
    if (visit.line)
        for (; i < m->columns && (uintptr_t)(plain + i * steps.plain) % OC_LINE_BYTES; i++)
            visit.one(plain + i * steps.plain, indexed_at(base, index, i, steps));
    for (; i + run <= m->columns; i += run) {
        if (m->index_ahead) {
            oc_prefetch_far(index, m->index_ahead + i * steps.index, run * steps.index_width);
            oc_prefetch_far(m->ahead.data, row * m->ahead.row_stride + i * m->ahead.column_stride,
                            ahead_bytes);
        }
        char *first = plain + i * steps.plain, *first_base = base + i * steps.base;
        if (visit.line) {
            visit.line(first, first_base, index + i * steps.index, steps);
            continue;
        }
#pragma GCC unroll 16
        for (int64_t k = 0; k < run; k++)
            visit.one(first + k * steps.plain,
                      indexed_at(first_base, index + i * steps.index, k, steps));
    }
    for (; i < m->columns; i++)
        visit.one(plain + i * steps.plain, indexed_at(base, index, i, steps));
}

OC_INLINE void visit_rows(const oc_indexed *shared, oc_steps steps, oc_visitor visit)
{
    const oc_indexed m = *shared; /* A copy, which the stores cannot alias. */
    for (int64_t row = 0; row < m.rows; row++)
        visit_row(&m, row, steps, visit);
}

/* The usual layouts are flat, and index either along their rows or across them. */
OC_INLINE void visit_layout(const oc_indexed *m, int width, oc_visitor visit)
{
    oc_steps any = {m->plain.column_stride,
                    m->base.column_stride,
                    m->index.column_stride,
                    m->stride,
                    m->wrap,
                    width};
    bool is_flat = any.plain == visit.plain_width && any.index == width && any.wrap == 0;
    if (is_flat && any.base == 0 && any.indexed == visit.indexed_width) {
        visit_rows(m, (oc_steps){visit.plain_width, 0, width, visit.indexed_width, 0, width},
                   visit);
    } else if (is_flat && any.base == visit.indexed_width) {
        visit_rows(m,
                   (oc_steps){visit.plain_width, visit.indexed_width, width, m->stride, 0, width},
                   visit);
    } else {
        visit.line = NULL;
        visit_rows(m, any, visit);
    }
}

OC_INLINE void for_each_index(const oc_indexed *m, oc_visitor visit)
{
    if (m->index_width == 4)
        visit_layout(m, 4, visit);
    else
        visit_layout(m, 8, visit);
}

#endif
