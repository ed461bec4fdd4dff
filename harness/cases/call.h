/* One call of a case, parsed from the JSON that docs/formats.md describes. */
#ifndef HARNESS_CALL_H
#define HARNESS_CALL_H

#include "harness/base/json.h"
#include "harness/cases/element.h"

enum {
    MAX_RANK = 32,
    MAX_BUFFERS = 24,
    MAX_ARGUMENTS = 16,
    MAX_OUTPUTS = 8,
    MAX_PATCHES = 16,
    POISON = 0xa5, /* Every byte of an output before the call. */
};

/* The bit patterns that calls point into. */
typedef struct {
    struct pool {
        void *data;
        int64_t count;
    } by_width[9];

    /* Optional: reads a range into its pool, unless that has been done. */
    void (*fetch)(void *source, int width, int64_t start, int64_t count);
    void (*hold)(void *source, int change); /* Optional: see case_hold(). */
    void *source;
} pools;

void pools_release(pools *p);

/* Elements, repeated as often as needed. */
typedef struct {
    const void *data;
    int64_t count;
} bit_pattern;

/* Holds its pattern; or zeros with patches; or, with neither, poison. */
typedef struct {
    const element_type *type;
    int64_t length;
    bit_pattern contents;
    int patch_count;
    struct patch {
        int64_t offset;
        bit_pattern contents;
    } patches[MAX_PATCHES];
} buffer;

typedef struct {
    int buffer;
    const element_type *type;
    int rank;
    int64_t count, offset, shape[MAX_RANK], strides[MAX_RANK]; /* In elements. */
} view;

typedef enum {
    ARGUMENT_NONE,
    ARGUMENT_BOOL,
    ARGUMENT_INT,
    ARGUMENT_FLOAT,
    ARGUMENT_TENSOR,
    ARGUMENT_FUNCTION,
    ARGUMENT_LIST,
    ARGUMENT_TUPLE,
    ARGUMENT_DTYPE,
    ARGUMENT_STR,
} argument_kind;

typedef struct {
    const json_t *json;
    const char *name;
    argument_kind kind;
    uint64_t bits; /* Of a bool, an int or a float. */
    view tensor;
} argument;

typedef enum {
    RULE_BITS,
    RULE_SIGNED,
    RULE_COMPUTED,
    RULE_REORDERED,
    RULE_VALUE, /* Up to here, a digest can stand for the elements. */
    RULE_SUM,
    RULE_ANY,
    RULE_UNCHANGED,
    RULE_OTHER,
    RULE_BOUND,
    RULE_POSITIONS,
} comparison_rule;

/* The general clause that an element breaks if it is only past its strict bound. */
#define ACCURACY_CLAUSE "result.accuracy"

enum {
    BOUND_CORE,
    BOUND_STRICT,
    BOUND_COUNT,
};

typedef enum {
    FROM_RESULT,
    FROM_ARGUMENT,
    FROM_MEMORY,
} output_source;

typedef struct {
    const json_t *json;
    const char *name;
    output_source source;
    comparison_rule rule;
    view place;
    bit_pattern expected; /* Row-major. See expects_elements(). */
    bit_pattern
        others; /* Optional: whole results, one after another. Any of them may supply an element. */
    bool has_digest; /* In place of `expected`, which would be long. */
    uint64_t digest;
    int64_t ulps; /* An element that is no further off is only less accurate. */
    int axis;     /* Under RULE_POSITIONS. */
    bit_pattern
        tolerances; /* Under RULE_SUM, three float64 for each element: high, low and bound. */
    bit_pattern limits[BOUND_COUNT][2]; /* Under RULE_BOUND: the least and the greatest value. */
} output;

static inline bool expects_elements(const output *o)
{
    return o->rule != RULE_ANY && o->rule != RULE_UNCHANGED && o->rule != RULE_POSITIONS;
}

typedef enum {
    EXPECT_RESULT,
    EXPECT_REFUSAL,
    EXPECT_FAILURE,
    EXPECT_HARMLESS,
} expectation;

/* Points into the JSON and the pools that it was parsed from. */
typedef struct {
    const json_t *json;
    const pools *patterns;
    const char *operation;
    expectation expect;
    int buffer_count, argument_count, output_count;
    buffer buffers[MAX_BUFFERS];
    argument arguments[MAX_ARGUMENTS];
    output outputs[MAX_OUTPUTS];
} test_call;

extern const char *const rule_names[], *const limit_names[BOUND_COUNT][2];

/* Checks every size and reference. With `from` NULL, as in a worker, no pattern is looked up. */
bool call_parse(test_call *c, const char *operation, const json_t *json, const pools *from,
                problem *p);

/* Empty unless the output may have that dtype, and its elements are spelled out. */
bit_pattern expected_in_dtype(test_call *c, const output *o, const element_type *type);

/* If a result may have any dtype, and this one can hold it, makes it an output of that dtype. */
void call_adopt_dtype(test_call *c, output *o, const char *dtype);

/* The memory that the call needs. Holes count only if the port copies whole buffers. */
int64_t call_footprint(const test_call *c, bool with_holes);

/* What an element holds before the call. */
uint64_t buffer_initial(const buffer *b, int64_t offset);

view dense_view(const element_type *type, int rank, const int64_t shape[]);
bool view_is_dense(const view *v);

/* The offset in its buffer, and the coordinates, of the element at a row-major position. */
int64_t view_offset(const view *v, int64_t position);
void view_coordinates(const view *v, int64_t position, int64_t coordinates[]);

#endif
