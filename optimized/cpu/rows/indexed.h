/* The loop that all indexed kernels share. */
#ifndef OC_CPU_ROWS_INDEXED_H
#define OC_CPU_ROWS_INDEXED_H

#include "optimized/cpu/rows/rows.h"

typedef void oc_visit(char *plain, char *indexed);

/* The strides of a row, which are constants where it is inlined for a usual layout. */
typedef struct {
    int64_t plain, base, index, indexed, wrap;
} oc_steps;

OC_INLINE void visit_each(char *plain, char *base, const char *index, int64_t begin, int64_t end,
                          int width, oc_steps steps, oc_visit *visit)
{
#pragma GCC unroll 16
    for (int64_t i = begin; i < end; i++) {
        int64_t position = oc_position_at(index + i * steps.index, width, steps.wrap);
        visit(plain + i * steps.plain, base + i * steps.base + position * steps.indexed);
    }
}

OC_INLINE void for_each_index_by(const oc_indexed *shared, int width, oc_steps steps,
                                 oc_visit *visit)
{
    enum {
        RUN = 16 /* The indices between one round of prefetches and the next. */
    };
    const oc_indexed m = *shared; /* A copy, which the stores cannot alias. */
    for (int64_t row = 0; row < m.rows; row++) {
        char *plain = oc_grid_at(m.plain, row, 0).data, *base = oc_grid_at(m.base, row, 0).data;
        const char *index = oc_grid_at(m.index, row, 0).data;
        int64_t i = 0;
        for (; i + RUN <= m.columns; i += RUN) {
            for (const oc_grid *ahead = m.ahead; ahead < m.ahead + 2 && ahead->data; ahead++)
                oc_prefetch_far(ahead->data, row * ahead->row_stride + i * ahead->column_stride,
                                RUN * ahead->column_stride);
            visit_each(plain + i * steps.plain, base + i * steps.base, index + i * steps.index, 0,
                       RUN, width, steps, visit);
        }
#pragma GCC unroll 1
        for (; i < m.columns; i++)
            visit_each(plain, base, index, i, i + 1, width, steps, visit);
    }
}

OC_INLINE void for_each_index_of_width(const oc_indexed *m, int width, int plain_width,
                                       int indexed_width, oc_visit *visit)
{
    oc_steps steps = {m->plain.column_stride, m->base.column_stride, m->index.column_stride,
                      m->stride, m->wrap};
    if (steps.plain != plain_width || steps.index != width || steps.wrap != 0 ||
        (steps.base != indexed_width && (steps.base != 0 || steps.indexed != indexed_width)))
        for_each_index_by(m, width, steps, visit);
    else if (steps.base == 0)
        for_each_index_by(m, width, (oc_steps){plain_width, 0, width, indexed_width, 0}, visit);
    else
        for_each_index_by(m, width, (oc_steps){plain_width, indexed_width, width, m->stride, 0},
                          visit);
}

OC_INLINE void for_each_index(const oc_indexed *m, int plain_width, int indexed_width,
                              oc_visit *visit)
{
    if (m->index_width == 4)
        for_each_index_of_width(m, 4, plain_width, indexed_width, visit);
    else
        for_each_index_of_width(m, 8, plain_width, indexed_width, visit);
}

#endif
