/* The source of a fuzz generator's choices, and the operands that all generators use.
 *
 * A call is a function of its sequence of choices, and smaller choices make a simpler call. That is
 * how the harness shrinks a failure without knowing the operation. */
#ifndef HARNESS_FUZZER_H
#define HARNESS_FUZZER_H

#include "harness/command/operation.h"

enum {
    MOST_CHOICES = 512
};

typedef enum {
    LEVEL_CORE,
    LEVEL_RFC,
    LEVEL_STRICT,
} clause_level;

struct fuzzer {
    clause_level level;     /* A generator relies on no clause above it. */
    const json_t *features; /* Of the port. */
    const char *clause;     /* Set by the generator: the clause that a failure is filed under. */
    uint64_t state;
    bool replaying; /* Choices come from the list, and are 0 past its end. */
    int used, count;
    uint64_t choices[MOST_CHOICES];
    view tensors[MAX_BUFFERS]; /* The whole of each buffer so far, for later operands to alias. */
    int tensor_count;
};

/* In [0, limit). */
int64_t fuzz_below(fuzzer *f, int64_t limit);

/* True once in so many times, but only at `level` or above. */
bool fuzz_rarely(fuzzer *f, int times, clause_level level);

const element_type *fuzz_float_type(fuzzer *f);
const element_type *fuzz_any_type(fuzzer *f);

/* Returns the rank. Most shapes are small; a few are long enough for vectors and tiles. */
int fuzz_shape(fuzzer *f, int least_rank, int64_t shape[]);

typedef enum {
    FUZZ_SMALL = 0, /* Whole numbers from -5 to 5. Without a sign where the dtype has none. */
    FUZZ_NO_ZERO = 1 << 0,  /* Neither small nor special. */
    FUZZ_EXTREMES = 1 << 1, /* Any finite, normal float; any integer but the most negative. */
    FUZZ_SPECIALS = 1 << 2, /* -0, infinities and plain NaNs. */
    FUZZ_SUBNORMALS = 1 << 3,
    FUZZ_ANY_BITS = 1 << 4,
    FUZZ_SPARSE = 1 << 5, /* -1, 0 and 1, and so few that any sum of them is exact. */
} fuzz_values;

uint64_t fuzz_element(const element_type *type, fuzz_values values, uint64_t *state);

/* A tensor in a random layout. At the strict level a `written` one may overlap itself. */
view fuzz_tensor(builder *b, fuzzer *f, const element_type *type, int rank, const int64_t shape[],
                 fuzz_values values, bool written);

/* As fuzz_tensor(), but at the strict level it may lie in an earlier tensor's buffer. */
view fuzz_alias(builder *b, fuzzer *f, const element_type *type, int rank, const int64_t shape[],
                fuzz_values values);

/* Adds an output like `like`: that very view if the operation is in place. */
void fuzz_output(builder *b, fuzzer *f, const char *name, view like, comparison_rule rule);

#endif
