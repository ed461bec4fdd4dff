/* The workloads that have the shapes of a language model. */
#include "harness/base/random.h"
#include "operations/workloads.h"

#include <math.h>
#include <stdlib.h>

enum {
    MODEL_WIDTH = 1024, /* These three are the most. Small operands have less. */
    CONTEXT_LENGTH = 1024,
    VOCABULARY = 32768,
    TOP_K = 50,
    MOST_TURNS = 2048,
};

static view add_data(builder *b, const workload *w, int rank, const int64_t shape[])
{
    view x = workload_tensor(b, element_type_named(w->dtype), rank, shape, SMALL_VALUES);
    builder_tensor(b, "x", x);
    return x;
}

/* Frees the indices, of which there are `turns` tensors. Returns the traffic of one. */
static int64_t add_index(builder *b, int axis, uint64_t *indices, int rank, const int64_t shape[],
                         int64_t turns)
{
    int64_t count = turns * reshaped((view){0}, rank, shape).count;
    view index = reshaped(builder_buffer(b, element_type_named("int64"), count, indices, count),
                          rank, shape);
    free(indices);
    builder_int(b, "axis", axis);
    builder_tensor(b, "index", index);
    builder_take_turns(b, turns);
    return traffic_of(index);
}

static int64_t add_result(builder *b, view x, const int64_t shape[])
{
    view out = builder_blank(b, x.type, x.rank, shape);
    builder_output(b, "out", out, RULE_BITS);
    return traffic_of(out);
}

static traffic add_gradient(builder *b, view x, const int64_t shape[])
{
    view dout = workload_tensor(b, x.type, x.rank, shape, SMALL_TERMS);
    builder_tensor(b, "dout", dout);
    builder_output(b, "dx", builder_blank(b, x.type, x.rank, x.shape), RULE_VALUE);
    return (traffic){.read = traffic_of(dout), .written = traffic_of(x)};
}

/* As many tokens as the table has rows. A token's frequency is inverse to its rank, as in text. */
traffic build_embedding(builder *b, const workload *w, int64_t bytes)
{
    int64_t shape[2];
    workload_matrix(element_type_named(w->dtype), bytes, shape);
    shape[0] *= larger(1, shape[1] / MODEL_WIDTH);
    shape[1] = smaller(shape[1], MODEL_WIDTH);
    view x = add_data(b, w, 2, shape);

    int64_t rows = shape[0], distinct = 0;
    uint64_t *by_rank = counting_up(rows), *tokens = allocate((size_t)rows, sizeof *tokens);
    bool *seen = allocate((size_t)rows, sizeof *seen);
    uint64_t state = 0;
    draw_distinct(by_rank, rows, rows, &state);
    for (int64_t i = 0; i < rows; i++) {
        double fraction = (double)random_below(&state, 1 << 30) / (1 << 30);
        tokens[i] = by_rank[(int64_t)pow((double)rows + 1, fraction) - 1];
        distinct += !seen[tokens[i]];
        seen[tokens[i]] = true;
    }
    free(seen);
    free(by_rank);
    int64_t index_bytes = add_index(b, 0, tokens, 1, &rows, 1);
    traffic t = has_suffix(w->operation, "_grad")
                    ? add_gradient(b, x, shape)
                    : (traffic){distinct * traffic_of(x) / rows, add_result(b, x, shape), 0};
    t.read += index_bytes;
    return t;
}

/* Attention scores [heads, tokens, tokens], in which no token may see a later one. */
traffic build_causal_mask(builder *b, const workload *w, int64_t bytes)
{
    const element_type *type = element_type_named(w->dtype);
    int64_t square[2];
    workload_matrix(type, bytes, square);
    int64_t side = smaller(square[0] / 2, CONTEXT_LENGTH);
    int64_t shape[] = {bytes / type->width / side / side, side, side};
    bool is_where = equal(w->operation, "where");

    uint64_t *flags = allocate((size_t)(side * side), sizeof *flags);
    int64_t seen = 0, wholly_seen = 0; /* The bytes of the lines that hold such scores. */
    for (int64_t row = 0; row < side; row++) {
        for (int64_t column = 0; column < side; column++)
            flags[row * side + column] = (column > row) != is_where;
        seen += shape[0] * whole_lines((row + 1) * type->width);
        wholly_seen += shape[0] * ((row + 1) * type->width / LINE_BYTES * LINE_BYTES);
    }
    view mask =
        reshaped(builder_buffer(b, element_type_named("bool"), side * side, flags, side * side), 2,
                 shape + 1);
    free(flags);
    if (is_where)
        builder_tensor(b, "condition", mask);
    view x = add_data(b, w, 3, shape);
    if (!is_where)
        builder_tensor(b, "mask", mask);
    builder_float(b, is_where ? "y" : "value", -INFINITY);

    if (has_suffix(w->operation, "_")) {
        builder_output(b, "out", x, RULE_BITS);
        return (traffic){traffic_of(mask), traffic_of(x) - seen, seen - wholly_seen};
    }
    int64_t written = has_suffix(w->operation, "_grad") ? add_gradient(b, x, shape).written
                                                        : add_result(b, x, shape);
    return (traffic){traffic_of(mask) + seen, written, 0};
}

static view add_logits(builder *b, const workload *w, int64_t bytes)
{
    int64_t count = bytes / element_type_named(w->dtype)->width;
    int64_t words = smaller(count / 8, VOCABULARY);
    return add_data(b, w, 2, (int64_t[]){count / words, words});
}

/* Each token's logit for its label. */
traffic build_logits(builder *b, const workload *w, int64_t bytes)
{
    view x = add_logits(b, w, bytes);
    bool is_gradient = has_suffix(w->operation, "_grad");
    int64_t shape[] = {x.shape[0], 1},
            turns = bytes >= LARGE_BYTES && !is_gradient ? MOST_TURNS : 1;
    uint64_t *labels = allocate((size_t)(turns * shape[0]), sizeof *labels), state = 0;
    for (int64_t i = 0; i < turns * shape[0]; i++)
        labels[i] = (uint64_t)random_below(&state, x.shape[1]);
    int64_t touched = traffic_at(x, 1, labels, shape);
    int64_t index_bytes = add_index(b, 1, labels, 2, shape, turns);
    traffic t =
        is_gradient ? add_gradient(b, x, shape) : (traffic){touched, add_result(b, x, shape), 0};
    t.read += index_bytes;
    return t;
}

/* Each token's k best logits, put back among the others. */
traffic build_top_k(builder *b, const workload *w, int64_t bytes)
{
    view x = add_logits(b, w, bytes);
    int64_t shape[] = {x.shape[0], TOP_K};
    uint64_t *words = counting_up(x.shape[1]), state = 0;
    uint64_t *best = allocate((size_t)shape[0] * TOP_K, sizeof *best);
    for (int64_t row = 0; row < shape[0]; row++) {
        draw_distinct(words, x.shape[1], TOP_K, &state);
        memcpy(best + row * TOP_K, words, TOP_K * sizeof *best);
    }
    free(words);
    int64_t index_bytes = add_index(b, 1, best, 2, shape, 1);
    view src = workload_tensor(b, x.type, 2, shape, SMALL_VALUES);
    builder_tensor(b, "src", src);
    return (traffic){traffic_of(x) + index_bytes + traffic_of(src), add_result(b, x, x.shape), 0};
}
