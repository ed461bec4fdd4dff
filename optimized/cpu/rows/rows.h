/* Row kernels: flat arrays in, a flat array out. They know nothing of tensors or threads.
 * There is one table for each instruction set, and all tables give the same bits. */
#ifndef OC_CPU_ROWS_H
#define OC_CPU_ROWS_H

#include "core/dtype.h"
#include "optimized/cpu/rows/prefetch.h"

/* `out` is either the same array as an input or apart from it. */
typedef struct {
    void *out;
    const void *first, *second;
    const void *control;  /* An operand that may be repeated, or a mask of bytes 0 and 0xff. */
    bool repeated;        /* `control` is one element that stands for the whole row. */
    bool stream;          /* Write past the cache. The thread must call fence() when it is done. */
    const oc_lead *leads; /* Optional: what to read ahead in while the row is computed. */
    uint64_t constant;
    void *user;
} oc_row;

/* Computes elements [begin, end). */
typedef void oc_row_kernel(const oc_row *row, int64_t begin, int64_t end);

/* As select, for `count` adjacent slices of `length` elements, with one byte of mask for each. */
typedef void oc_slice_kernel(const oc_row *row, int64_t count, int64_t length);

/* A matrix in memory, with strides in bytes. */
typedef struct {
    char *data;
    int64_t row_stride, column_stride;
} oc_grid;

static inline oc_grid oc_grid_at(oc_grid grid, int64_t row, int64_t column)
{
    grid.data += row * grid.row_stride + column * grid.column_stride;
    return grid;
}

typedef void oc_grid_kernel(oc_grid to, oc_grid from, int64_t rows, int64_t columns);

/* The kernels for one element width. */
typedef struct {
    oc_row_kernel *copy;           /* first */
    oc_row_kernel *fill;           /* constant */
    oc_row_kernel *select;         /* control ? constant : first */
    oc_row_kernel *keep;           /* control ? first : 0 */
    oc_row_kernel *copysign_float; /* first with control's sign */
    oc_row_kernel *copysign_int;
    oc_row_kernel *copysign_grad; /* x is first, dout second, y control; constant is infinity */
    oc_row_kernel *copysign_term; /* The same for sums, where x repeats: x is control, y first */
    oc_slice_kernel *select_slices;
    oc_grid_kernel *copy_grid;

    /* Fills `length` elements at each of the positions, which are `stride` bytes apart from out. */
    void (*fill_at)(const oc_row *row, const int64_t *positions, int64_t count, int64_t stride,
                    int64_t length);
} oc_width_rows;

/* The count of lanes that the add kernels keep in registers. */
enum {
    OC_LANES = 64
};

/* sums[i % lanes] += terms[i], in rising order of i. */
typedef void oc_add_kernel(double *sums, int64_t lanes, const void *terms, int64_t count);

typedef struct {
    const oc_width_rows *by_width[9]; /* Indexed by the width in bytes. */
    oc_add_kernel *add[OC_DTYPE_COUNT];
    double (*fold)(const double sums[OC_LANES]); /* Adds the upper half to the lower, and so on. */
    void (*fence)(void);
} oc_rows;

extern const oc_rows oc_rows_portable, oc_rows_avx2, oc_rows_avx512;

#endif
