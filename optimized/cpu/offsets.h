/* A table of where the elements of a small box lie in a view, to copy them to and from a flat
 * block. */
#ifndef OC_CPU_OFFSETS_H
#define OC_CPU_OFFSETS_H

#include "optimized/cpu/cpu.h"

enum {
    OC_TABLE_ELEMENTS = 1024
};

/* It lists runs of adjacent elements, or matrices if those would be single elements of long rows.
 */
typedef struct {
    bool repeated, needs_block; /* With neither, the box is flat where it lies. */
    int64_t count, run_bytes;
    oc_grid_kernel *kernel;             /* NULL for runs. */
    oc_copy matrix;                     /* From the view to the block, without the addresses. */
    int32_t offsets[OC_TABLE_ELEMENTS]; /* For matrices, the second half has those in the block. */
} oc_table;

/* The view may be NULL. */
void oc_table_make(oc_table *t, const oc_context *context, const oc_view *view,
                   const int64_t extents[], bool takes_repeats);

/* Unless `ahead` is 0, it asks for the box so many bytes past this one. */
void oc_table_copy(const oc_table *t, char *flat, char *corner, bool gathers, int64_t ahead);

#endif
