/* A mutant is the CPU backend with one fault. */
#ifndef SUITES_MUTANT_H
#define SUITES_MUTANT_H

#include "core/dtype.h"
#include "opconform_port.h"

typedef struct mutation mutation;
typedef struct site site;

enum {
    COPYSIGN = 1 << 0,
    COPYSIGN_IN_PLACE = 1 << 1,
    COPYSIGN_GRAD = 1 << 2,
    FILL = 1 << 3,
    FILL_IN_PLACE = 1 << 4,
    FILL_GRAD = 1 << 5,
    APPLY = 1 << 6,
    APPLY_IN_PLACE = 1 << 7,

    COPYSIGNS = COPYSIGN | COPYSIGN_IN_PLACE,
    FILLS = FILL | FILL_IN_PLACE,
    APPLIES = APPLY | APPLY_IN_PLACE,
    GRADIENTS = COPYSIGN_GRAD | FILL_GRAD,
    IN_PLACE = COPYSIGN_IN_PLACE | FILL_IN_PLACE | APPLY_IN_PLACE,
    OUT_OF_PLACE = COPYSIGN | FILL | APPLY,
    FORWARD = IN_PLACE | OUT_OF_PLACE,
    EVERY_OPERATION = FORWARD | GRADIENTS,
};

#define ONLY(dtype) (1 << OC_##dtype)
enum {
    ANY_DTYPE = 0,
    HALVES = ONLY(FLOAT16) | ONLY(BFLOAT16),
    NARROW_FLOATS = HALVES | ONLY(FLOAT32),
    FLOATS = NARROW_FLOATS | ONLY(FLOAT64),
    NARROW_SIGNED = ONLY(INT8) | ONLY(INT16) | ONLY(INT32),
    SIGNED = NARROW_SIGNED | ONLY(INT64),
    INTEGERS = SIGNED | ONLY(UINT8),
};

/* The loops that a fast kernel has. A fault may be in just one. */
enum {
    BODY = 1 << 0,
    TAIL = 1 << 1,
    STRIDED = 1 << 2,
    THREADED = 1 << 3,
    SERIAL_PATHS = BODY | TAIL | STRIDED,
    EVERY_PATH = SERIAL_PATHS | THREADED,
};

/* The names of those bits, lowest first. Both end with NULL. */
extern const char *const operation_names[], *const path_names[];

/* It must be caught in each of its operations, in each of its dtypes, on each of its paths. */
typedef struct {
    const char *name, *clause;
    unsigned operations, dtypes;

    /* The fault: either what an element of the first result becomes, */
    uint64_t (*element)(const site *s);
    unsigned paths;
    /* or what is done in place of the call. */
    oc_port_result (*run)(mutation *m);

    bool (*when)(const mutation *m); /* NULL means always. */
    int operand;                     /* The argument that `run` and `when` are about. */
    int64_t n;                       /* Their threshold, or the like. */
} mutant;

/* Each ends with a NULL name. */
extern const mutant layout_mutants[], size_mutants[], memory_mutants[], copysign_mutants[],
    index_fill_mutants[], gradient_mutants[], apply_mutants[];

/* NULL past the last. */
const mutant *mutant_at(int position);

#endif
