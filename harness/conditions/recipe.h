/* From a row of conditions to a call that has them. Golden cases are made this way, so the call for
 * a recipe must never change. */
#ifndef HARNESS_RECIPE_H
#define HARNESS_RECIPE_H

#include "harness/cases/builder.h"
#include "harness/conditions/geometry.h"

typedef struct {
    geometry geometry;
    condition_row conditions;
    uint64_t flavour; /* Chooses among the strides and offsets of a class. */
    uint64_t seed;    /* Of the data. Calls with one seed share their patterns. */

    /* A case makes a second call, with the hard values in the other places, the signs of the last
     * data operand flipped, the mask inverted and the index mirrored. What one call leaves as it
     * was, the other changes. */
    bool is_contrast;
} recipe;

/* An argument that is not yet in a call, so that the fuzzer can alter it. */
typedef struct {
    argument_kind kind;
    uint64_t bits;
    view tensor;
    const char *function, *form;
    const element_type *dtype;
    json_t *list; /* add_arguments() takes it. */
    bool needs_grad;
} operand_value;

const element_type *recipe_dtype(const vocabulary *v, const recipe *r);
const element_type *recipe_result_dtype(const vocabulary *v, const recipe *r);

/* Adds the buffers to `b`, and sets a value for each operand of the form. */
void recipe_make_operands(builder *b, const vocabulary *v, const recipe *r, operand_value values[]);
void add_arguments(builder *b, const vocabulary *v, oc_form form, const operand_value values[]);

/* As a line of a file of rows. Parsing sets the geometry and the conditions, and a flavour. */
void recipe_print(FILE *stream, const vocabulary *v, const recipe *r, bool is_quick);
bool recipe_parse(const char *line, const vocabulary *v, recipe *r, bool *is_quick);

#endif
