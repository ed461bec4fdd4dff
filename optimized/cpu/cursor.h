/* Presents any range of a view's elements, counted in row-major order, as a flat array: the view's
 * own memory where it is contiguous, else a small scratch block. */
#ifndef OC_CPU_CURSOR_H
#define OC_CPU_CURSOR_H

#include "optimized/cpu/cpu.h"

#include <stdalign.h>

/* Four of these fit in the L1 cache. A range that is not contiguous must fit in one. */
enum {
    OC_BLOCK_BYTES = 4096
};

typedef struct {
    oc_view view; /* With its axes merged, and at least two of them. */
    const oc_width_rows *rows;
    int64_t position, index[OC_MAX_RANK], offset;
    int64_t period;                 /* The elements repeat after this many. */
    int64_t held_start, held_count; /* What the scratch block holds. */
    alignas(OC_LINE_BYTES) char scratch[OC_BLOCK_BYTES];
} oc_cursor;

/* The view must not be empty. */
void oc_cursor_open(oc_cursor *cursor, const oc_context *context, const oc_view *view);

char *oc_cursor_address(oc_cursor *cursor, int64_t position);

/* The bytes between neighbours in a row, and how many elements a row has from `position` on. */
int64_t oc_cursor_stride(const oc_cursor *cursor);
int64_t oc_cursor_rest_of_row(oc_cursor *cursor, int64_t position);

const void *oc_cursor_read(oc_cursor *cursor, int64_t start, int64_t count);

/* As oc_cursor_read(), but a range that is one element over and over is not spelled out. */
const void *oc_cursor_read_or_repeat(oc_cursor *cursor, int64_t start, int64_t count,
                                     bool *repeated);

/* Where to put a range. oc_cursor_commit() must follow. */
void *oc_cursor_reserve(oc_cursor *cursor, int64_t start, int64_t count);
void oc_cursor_commit(oc_cursor *cursor, int64_t count);

#endif
