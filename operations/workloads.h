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

/* The bytes of the cache lines that a matrix of indices names in a row-major matrix. */
int64_t traffic_at(view x, int axis, const uint64_t *indices, const int64_t shape[2]);

/* Moves `count` entries, drawn at random, to the front. */
void draw_distinct(uint64_t *entries, int64_t length, int64_t count, uint64_t *state);

/* 0, 1, 2 and so on, for the caller to free. */
uint64_t *counting_up(int64_t length);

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
traffic build_standard(builder *b, const workload *w, int64_t bytes);

/* Calls in the shapes that language models have. */
traffic build_embedding(builder *b, const workload *w, int64_t bytes);
traffic build_causal_mask(builder *b, const workload *w, int64_t bytes);
traffic build_logits(builder *b, const workload *w, int64_t bytes);
traffic build_top_k(builder *b, const workload *w, int64_t bytes);

/* clang-format off */
#define DENSE_WORKLOAD(name, dtype) {name, "dense-" dtype, build_standard, dtype, .swept = false}
#define CHAINED_WORKLOAD(name) {name, "chained", build_standard, "float32", .chained = true}
#define MODEL_WORKLOAD(name, what, build) {name, what, build, "float32", .swept = false}
/* clang-format on */
#define DENSE_WORKLOADS(name)                                                                      \
    DENSE_WORKLOAD(name, "float32"), DENSE_WORKLOAD(name, "bfloat16"), DENSE_WORKLOAD(name, "int8")

#endif
