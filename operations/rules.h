/* Statements that several operations share. */
#ifndef OPERATIONS_RULES_H
#define OPERATIONS_RULES_H

#include "core/operations.h"
#include "operations/workloads.h"

#define STATEMENTS(...) ((const statement[]){__VA_ARGS__, {0}})
#define TWISTS(...) ((const twist[]){__VA_ARGS__, {0}})
#define PYTHON(...) ((const char *const[OC_FORM_COUNT]){__VA_ARGS__})
#define WORKLOADS(...) ((const workload[]){__VA_ARGS__, {0}})

/* clang-format off */

#define KEEPS_PAYLOAD(name) {"form!=gradient&" name ".values=payload", "tensor.payload", LEVEL_STRICT}
#define KEEPS_SUBNORMAL_DOUT {"dout.values=subnormal", "tensor.subnormal", LEVEL_RFC}
#define BAD_DOUT {"dout", TWIST_SHAPE, "grad.argument", LEVEL_STRICT}

/* A number is core only if it is of the dtype's own kind. */
#define STORES_NUMBER(name)                                                                        \
    {"dtype!=" FLOAT_DTYPES "&" name ".type=float", "index_fill.convert", LEVEL_STRICT},           \
    {"dtype!=" INTEGER_DTYPES "&" name ".type=int", "index_fill.convert", LEVEL_STRICT},           \
    {"dtype!=bool&" name ".type=bool", "index_fill.convert", LEVEL_STRICT},                        \
    {name "=number&" name ".values=nan", "index_fill.convert", LEVEL_STRICT},                      \
    {name "=number&" name ".values=subnormal", "tensor.subnormal", LEVEL_RFC}

/* What takes the place of an element of x may equal it. */
#define MAY_EQUAL_X(name)                                                                          \
    {.when = "dtype=bool"},                                                                        \
    {.when = "x.values=zero&" name ".values=zero"},                                                \
    {.when = "x.values=extreme&" name ".values=extreme"},                                          \
    {.when = "x.values=subnormal&" name ".values=subnormal"},                                      \
    {.when = "x.values=infinite&" name ".values=infinite"},                                        \
    {.when = "x.values=nan&" name ".values=nan"},                                                  \
    {.when = "x.values=payload&" name ".values=payload"},                                          \
    {.when = "x.values=lowest&" name ".values=lowest"},                                            \
    {.when = "x.values=zero&" name ".type=int,bool"}

/* clang-format on */

#define PYTHON_SUM                                                                                 \
    "def sum_to(terms, x):\n"                                                                      \
    "    shape = (1,) * (terms.ndim - x.ndim) + x.shape\n"                                         \
    "    return terms.sum(tuple(i for i, n in enumerate(shape) if n == 1)).reshape(x.shape)\n\n"

#endif
