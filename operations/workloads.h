/* What the operations' benchmark workloads are made from. */
#ifndef OPERATIONS_WORKLOADS_H
#define OPERATIONS_WORKLOADS_H

#include "harness/command/operation.h"

enum {
    LINE_BYTES = 64,
    WORKLOAD_PERIOD = 65521, /* A prime, and too long for a branch predictor to learn. */
};

typedef enum {
    SMALL_VALUES, /* Whole numbers from -40 to 40, but not 0. */
    SMALL_TERMS,  /* -1, 0 and 1, so that a sum is the same in any order. */
} workload_values;

/* A row-major tensor of random values in a new buffer. */
view workload_tensor(builder *b, const element_type *type, int rank, const int64_t shape[],
                     workload_values values);

/* The squarest matrix of that many bytes whose rows have a power of two elements. */
void workload_matrix(const element_type *type, int64_t bytes, int64_t shape[2]);

static inline int64_t whole_lines(int64_t bytes)
{
    return (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
}

/* The bytes of the cache lines from the view's first element to its last. */
int64_t traffic_of(view v);

/* The first parameter of a standard workload is about the last tensor that broadcasts, or is the
 * axis. The second is about x. */
enum {
    DENSE,
    NUMBER,
    ROW,
    COLUMN,
    SHORT_ROWS,
    TRANSPOSED_AXES,
    STRIDE_2, /* These two are about every operand. */
    MISALIGNED,
    SCALAR,
    FIRST_AXIS,
    LAST_AXIS,
};

/* Builds a call of any operation from its signature, on matrices. */
int64_t build_standard(builder *b, const workload *w, int64_t bytes);

/* clang-format off */
#define DENSE_WORKLOAD(name, dtype) {name, "dense-" dtype, build_standard, dtype, .swept = false}
/* clang-format on */
#define DENSE_WORKLOADS(name)                                                                      \
    DENSE_WORKLOAD(name, "float32"), DENSE_WORKLOAD(name, "bfloat16"), DENSE_WORKLOAD(name, "int8")

#endif
