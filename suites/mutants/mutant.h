/* A mutant is the CPU backend with one fault. */
#ifndef SUITES_MUTANT_H
#define SUITES_MUTANT_H

#include "core/dtype.h"
#include "core/operations.h"
#include "opconform_port.h"

typedef struct mutation mutation;
typedef struct site site;

/* A set of calls has a bit for each form of each operation, even for a form that it lacks. */
#define FORMS_OF(name) (UINT64_C(7) << OC_FORM_COUNT * OC_ID_##name)
#define OUT_OF_PLACE UINT64_C(0111111111111111111111)
#define IN_PLACE (OUT_OF_PLACE << OC_FORM_IN_PLACE)
#define GRADIENTS (OUT_OF_PLACE << OC_FORM_GRADIENT)
#define FORWARD (OUT_OF_PLACE | IN_PLACE)
#define EVERY_OPERATION (FORWARD | GRADIENTS)

#define PLAIN(name) (FORMS_OF(name) & OUT_OF_PLACE)
#define BOTH(name) (FORMS_OF(name) & FORWARD)
#define GRAD(name) (FORMS_OF(name) & GRADIENTS)

#define COPYSIGN PLAIN(copysign)
#define COPYSIGNS BOTH(copysign)
#define COPYSIGN_IN_PLACE (COPYSIGNS & IN_PLACE)
#define COPYSIGN_GRAD GRAD(copysign)
#define FILL PLAIN(index_fill)
#define FILLS BOTH(index_fill)
#define FILL_IN_PLACE (FILLS & IN_PLACE)
#define FILL_GRAD GRAD(index_fill)
#define APPLY PLAIN(apply)
#define APPLIES BOTH(apply)
#define APPLY_IN_PLACE (APPLIES & IN_PLACE)

/* The three operations of the proposals. */
#define PROPOSED (FORMS_OF(copysign) | FORMS_OF(index_fill) | FORMS_OF(apply))
#define SELECTS (FORMS_OF(where) | FORMS_OF(masked_fill))
#define GATHERS (FORMS_OF(index_select) | FORMS_OF(gather))
#define INDEXING (GATHERS | FORMS_OF(scatter))

#define ONLY(dtype) (1 << OC_##dtype)
enum {
    ANY_DTYPE = 0,
    HALVES = ONLY(FLOAT16) | ONLY(BFLOAT16),
    NARROW_FLOATS = HALVES | ONLY(FLOAT32),
    FLOATS = NARROW_FLOATS | ONLY(FLOAT64),
    NARROW_SIGNED = ONLY(INT8) | ONLY(INT16) | ONLY(INT32),
    SIGNED = NARROW_SIGNED | ONLY(INT64),
    INTEGERS = SIGNED | ONLY(UINT8),
    FLOAT8S = ONLY(FLOAT8_E4M3FN) | ONLY(FLOAT8_E5M2),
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

/* The names of those bits, lowest first, and NULL. */
extern const char *const path_names[];

/* Instead of the position of an operand. 0 stands for x, wherever that is. */
enum {
    DOUT = -1,
    EACH_OPERAND = -2, /* Each tensor that may have more than one element, in turn. */
};

/* It must be caught in each of its calls and dtypes, on each of its paths and operands. */
typedef struct {
    const char *name, *clause;
    uint64_t operations;
    unsigned dtypes;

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
    index_fill_mutants[], gradient_mutants[], apply_mutants[], sign_mutants[], select_mutants[],
    index_mutants[], repeat_mutants[], astype_mutants[];

/* The bit of the call with that name. Also gives its signature. */
uint64_t bit_of_call(const char *name, const oc_signature **signature);

/* NULL past the last. */
const mutant *mutant_at(int position);

#endif
