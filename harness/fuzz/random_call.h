/* A random call of an operation, drawn from the conditions of its signature. */
#ifndef HARNESS_RANDOM_CALL_H
#define HARNESS_RANDOM_CALL_H

#include "harness/conditions/recipe.h"
#include "harness/fuzz/choices.h"

typedef struct {
    const vocabulary *vocabulary;
    oc_form form;
    clause_level level;     /* The call relies on no clause above it. */
    const json_t *features; /* Of the port. */
    unsigned barred_dtypes; /* A bit for each value of that condition. */
} call_request;

/* A call in the making. */
typedef struct {
    const call_request *request;
    choices *choices;
    builder *builder;
    recipe recipe;
    operand_value operands[MOST_OPERANDS];
    const char *clause; /* That a failure is filed under. */
    json_t *relies;
    bool has_exact_gradient, has_free_nan;
} drawn_call;

/* Builds it in `b`, with outputs that await their contents. Returns its case, less the id;
 * or NULL if the choices run out before they give a call that the request allows. */
json_t *draw_call(const call_request *request, choices *c, builder *b);

/* twists.c */

/* Now and then makes the call one that its signature lists as unusual, or to be refused. */
void maybe_twist(drawn_call *d);

/* Gives a view random strides, and a place in that buffer, which grows if it must. */
void scramble(builder *b, view *v, int buffer_number, bool may_repeat, uint64_t seed);

#endif
