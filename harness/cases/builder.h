/* Builds a call in memory, in the form that a case file has. Benchmarks and the fuzzer use it. */
#ifndef HARNESS_BUILDER_H
#define HARNESS_BUILDER_H

#include "harness/cases/call.h"

typedef struct {
    const char *operation;
    json_t *json;
    pools patterns;
} builder;

void builder_start(builder *b, const char *operation);
void builder_release(builder *b);

/* Parses what has been built. The call is valid until the builder changes. */
void builder_get_call(const builder *b, test_call *c);

/* Copies elements into the pools, and returns their "[start, count]". */
json_t *builder_store(builder *b, const element_type *type, const void *elements, int64_t count);

/* A view of rank 1 of a whole new buffer, which repeats `count` elements; poison if that is 0. */
view builder_buffer(builder *b, const element_type *type, int64_t length, const uint64_t *bits,
                    int64_t count);

/* Makes a buffer at least that long. */
void builder_grow(builder *b, int number, int64_t length);

/* Changes the buffer's pattern, and so every element that repeats this one. */
void builder_set_element(builder *b, const view *v, int64_t position, uint64_t bits);

/* The same first element, with a row-major shape. */
view reshaped(view v, int rank, const int64_t shape[]);

/* Row-major, in a new buffer of poison. */
view builder_blank(builder *b, const element_type *type, int rank, const int64_t shape[]);

/* Each returns the argument, which the builder owns. */
json_t *builder_tensor(builder *b, const char *name, view v);
json_t *builder_int(builder *b, const char *name, int64_t value);
json_t *builder_bool(builder *b, const char *name, bool value);
json_t *builder_float(builder *b, const char *name, double value);
json_t *builder_dtype(builder *b, const char *name, const element_type *type);
json_t *builder_list(builder *b, const char *name, json_t *integers); /* Takes them. */
json_t *builder_function(builder *b, const char *name, const char *function, const char *form);

/* In a benchmark, the last argument so far is followed in its buffer by others of its size, `turns`
 * in all, which take its place in turn. */
void builder_take_turns(builder *b, int64_t turns);

/* An output. It holds "any" until builder_expect() gives it contents, and then follows `rule`.
 * For an in-place operation `place` is the first argument. */
void builder_output(builder *b, const char *name, view place, comparison_rule rule);
void builder_expect(builder *b, int position, const void *elements, int64_t count);

#endif
