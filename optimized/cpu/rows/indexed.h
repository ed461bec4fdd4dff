/* The loop that all indexed kernels share. */
#ifndef OC_CPU_ROWS_INDEXED_H
#define OC_CPU_ROWS_INDEXED_H

#include "optimized/cpu/rows/rows.h"

typedef void oc_visit(char *plain, char *indexed);

OC_INLINE void for_each_index_of_width(const oc_indexed *shared, int width, oc_visit *visit)
{
    const oc_indexed m = *shared; /* A copy, which the stores cannot alias. */
    for (int64_t row = 0; row < m.rows; row++) {
        for (int64_t i = 0; i < m.columns; i++) {
            int64_t position =
                oc_position_at(oc_grid_at(m.index, row, i).data, width, m.axis_length);
            visit(oc_grid_at(m.plain, row, i).data,
                  oc_grid_at(m.base, row, i).data + position * m.stride);
        }
    }
}

OC_INLINE void for_each_index(const oc_indexed *m, oc_visit *visit)
{
    if (m->index_width == 4)
        for_each_index_of_width(m, 4, visit);
    else
        for_each_index_of_width(m, 8, visit);
}

#endif
