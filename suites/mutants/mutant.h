/* A mutant is the CPU backend with one fault, or the reference for an operation that only it has.
 */
#ifndef SUITES_MUTANT_H
#define SUITES_MUTANT_H

#include "core/dtype.h"
#include "core/operations.h"
#include "opconform_port.h"

typedef struct mutation mutation;
typedef struct site site;

/* A set of calls is globs of their names, each followed by a space. "-" before one leaves its calls
 * out, and the last that matches decides. So sets that stand side by side are joined. An operation
 * that only the reference has must be named in full. */
#define PLAIN(name) #name " "
#define BOTH(name) #name " " #name "_ "
#define GRAD(name) #name "_grad "

#define EVERY_OPERATION "* "
#define FORWARD "* -*_grad "
#define OUT_OF_PLACE FORWARD "-*_ "
#define IN_PLACE "*_ "
#define GRADIENTS "*_grad "

#define COPYSIGN PLAIN(copysign)
#define COPYSIGNS BOTH(copysign)
#define COPYSIGN_IN_PLACE PLAIN(copysign_)
#define COPYSIGN_GRAD GRAD(copysign)
#define FILL PLAIN(index_fill)
#define FILLS BOTH(index_fill)
#define FILL_IN_PLACE PLAIN(index_fill_)
#define FILL_GRAD GRAD(index_fill)
#define APPLY PLAIN(apply)
#define APPLIES BOTH(apply)
#define APPLY_IN_PLACE PLAIN(apply_)
#define GATHERS PLAIN(index_select) PLAIN(gather)
#define INDEXED GATHERS BOTH(scatter)
#define INDEXING INDEXED GRAD(index_select) GRAD(gather) GRAD(scatter)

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

/* It must be caught in each of its calls and dtypes, on each of its paths and operands.
 * One whose clause is "" need not be caught, and must pass the level core. */
typedef struct {
    const char *name, *clause, *calls;
    unsigned dtypes;

    /* The fault: either what an element of the first result becomes, */
    uint64_t (*element)(const site *s);
    unsigned paths;
    /* or what is done in place of the call. */
    oc_port_result (*run)(mutation *m);

    bool (*when)(const mutation *m); /* NULL means always. */
    int operand;                     /* The argument that `run` and `when` are about. */
    const char *instead;             /* The operation that `run_another` runs. */
    int64_t n;                       /* Their threshold, or the like. */
} mutant;

/* Each ends with a NULL name. */
extern const mutant layout_mutants[], size_mutants[], memory_mutants[], copysign_mutants[],
    index_fill_mutants[], gradient_mutants[], apply_mutants[], sign_mutants[], select_mutants[],
    index_mutants[], repeat_mutants[], astype_mutants[], exact_mutants[], bounded_mutants[];

bool is_among(const char *calls, const char *name);

/* False if a glob matches no call, as a misspelt one would. */
bool are_known(const char *calls);

/* NULL past the last. */
const mutant *mutant_at(int number);

#endif
