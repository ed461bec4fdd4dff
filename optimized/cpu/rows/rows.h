/* Row kernels: flat arrays in, a flat array out. They know nothing of tensors or threads.
 * There is one table for each instruction set, and all tables give the same bits. */
#ifndef OC_CPU_ROWS_H
#define OC_CPU_ROWS_H

#include "optimized/cpu/rows/prefetch.h"
#include "optimized/formula.h"

static inline int64_t oc_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t oc_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t oc_divide_up(int64_t total, int64_t part)
{
    return total / part + (total % part != 0);
}

/* `out` is either the same array as an input or apart from it. */
typedef struct {
    void *out, *second_out;    /* Few kernels have a second. It is apart from all others. */
    const void *in[OC_INPUTS]; /* NULL for one that is not used. */
    bool repeated[OC_INPUTS];  /* The input is one element that stands for the whole row. */
    bool stream;      /* Write past the cache. The thread must call fence() when it is done. */
    bool is_far;      /* The inputs come from memory. */
    int64_t distance; /* How far to read ahead in those that are not repeated. */
    uint64_t constant;
    const void *user;
    double *sums; /* For a kernel that adds: term i goes to sums[i % lanes], in rising order. */
    int64_t lanes;
} oc_row;

/* Computes elements [begin, end). */
typedef void oc_row_kernel(const oc_row *row, int64_t begin, int64_t end);

/* `c ? b : a` for `count` adjacent slices of `length` elements, with one b and a c for each. */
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

/* It may then lie outside its array, and is only good for asking ahead. */
static inline oc_grid oc_grid_moved(oc_grid grid, int64_t bytes)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
    grid.data = (char *)((uintptr_t)grid.data + (uintptr_t)bytes);
    return grid;
}

static inline oc_grid oc_grid_flipped(oc_grid grid, int64_t rows)
{
    return (oc_grid){oc_grid_at(grid, rows - 1, 0).data, -grid.row_stride, grid.column_stride};
}

static inline oc_grid oc_grid_transposed(oc_grid grid)
{
    return (oc_grid){grid.data, grid.column_stride, grid.row_stride};
}

/* Of one matrix to another, which lies apart from it. */
typedef struct {
    oc_grid to, from;
    int64_t rows, columns;
    oc_grid ahead; /* Optional: at each element, it may ask for this grid's. */
    bool stream;   /* It may write flat rows past the cache. */
} oc_copy;

typedef void oc_grid_kernel(const oc_copy *copy);

/* The kernels that move elements of one width. */
typedef struct {
    oc_row_kernel *copy;            /* Its first input. */
    oc_row_kernel *fill;            /* Its constant. */
    oc_slice_kernel *select_slices; /* Optional. */
    oc_grid_kernel *copy_grid;

    /* Fills `length` elements at each of the positions, which are `stride` bytes apart from out. */
    void (*fill_at)(const oc_row *row, const int64_t *positions, int64_t count, int64_t stride,
                    int64_t length);
} oc_width_rows;

/* A matrix of indices, with the plain elements that line up with them. Each indexed element lies
 * `stride` bytes times the index from its element of `base`. */
typedef struct {
    oc_grid plain, base, index;
    int64_t rows, columns;
    int64_t stride;
    int64_t wrap; /* What is added to a negative index. 0 promises that there is none. */
    int index_width;
    int64_t index_ahead; /* Unless 0, it asks for the index so many bytes on, */
    oc_grid ahead;       /* and for this grid's elements. */
} oc_indexed;

/* It goes through the indices in row-major order. */
typedef void oc_indexed_kernel(const oc_indexed *matrix);

static inline int64_t oc_position_at(const char *index, int width, int64_t axis_length)
{
    int64_t given = width == 4 ? *(const int32_t *)index : *(const int64_t *)index;
    return given < 0 ? given + axis_length : given;
}

/* Vectors do not help these, so all instruction sets share them. */
typedef struct {
    oc_indexed_kernel *take, *put; /* From the indexed elements, and to them. */
    oc_indexed_kernel *take_out;   /* As take, and it leaves zero behind. */
} oc_indexed_rows;

extern const oc_indexed_rows oc_indexed_by_width[9];

/* Of some indices and 0. */
typedef struct {
    int64_t lowest, highest;
} oc_extremes;

/* The kernels for one element width that the compiler vectorizes. */
typedef struct {
    oc_row_kernel *expressions[OC_EXPRESSION_COUNT];
    oc_indexed_kernel *take_streamed; /* As take, and it writes past the cache. */
    oc_extremes (*find_extremes)(const void *indices, int64_t count, int64_t distance);
} oc_width_loops;

/* The count of lanes that the add kernels keep in registers. */
enum {
    OC_LANES = 64
};

/* The kernels that add up one dtype, in float64. */
typedef struct {
    void (*add)(double *sums, const void *terms, int64_t count);
    /* Each cache line of the terms, to the sums of the line at its position. */
    void (*add_lines)(double *sums, const void *terms, const int32_t *positions, int64_t count);
    oc_indexed_kernel *add_at;          /* The plain elements, to indexed ones of float64. */
    oc_row_kernel *round, *round_alone; /* The sums, and the terms that are a sum by themselves. */
    /* By the expression of the terms. Each also writes the operation's other gradient. To
     * stream, that must start on a line, and the lanes be a multiple of OC_LANES. `begin` is 0. */
    oc_row_kernel *add_terms[OC_EXPRESSION_COUNT];
} oc_sum_rows;

typedef struct {
    const oc_width_rows *by_width[9]; /* These two are indexed by the width in bytes. */
    const oc_width_loops *loops[9];
    oc_row_kernel *casts[OC_STEP_COUNT];
    const oc_sum_rows *sums[OC_DTYPE_COUNT];
    void (*take_lines)(char *to, const char *lines, const int32_t *positions, int64_t count);
    double (*fold)(const double sums[OC_LANES]); /* Adds the upper half to the lower, and so on. */
    void (*fence)(void);
} oc_rows;

extern const oc_rows oc_rows_portable, oc_rows_avx2, oc_rows_avx512, oc_rows_neon;

#endif
