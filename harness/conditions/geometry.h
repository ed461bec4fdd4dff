/* The shapes of a call, without its dtypes, strides or data. */
#ifndef HARNESS_GEOMETRY_H
#define HARNESS_GEOMETRY_H

#include "harness/cases/call.h"
#include "harness/conditions/vocabulary.h"

typedef struct {
    call_form form;
    int rank;
    int64_t shape[MAX_RANK]; /* Of the result. */
    struct operand_geometry {
        bool is_number;
        int missing_axes;   /* How many leading ones it lacks. */
        uint32_t broadcast; /* A bit for each axis of the result along which it is repeated. */
    } operands[MOST_OPERANDS];
    int axis;          /* From 0, or -1 if there is none. */
    int64_t positions; /* How many distinct ones the index has, or -1. */
} geometry;

int64_t geometry_count(const geometry *g);

/* The terms in each sum of a gradient, or 0 if it has no sum. */
int64_t geometry_sum_length(const vocabulary *v, const geometry *g);

/* Sets the geometric conditions, makes those ABSENT that do not apply, and leaves the rest UNSET.
 */
condition_row geometry_conditions(const vocabulary *v, const geometry *g);

/* A source of choices, each in [0, limit). */
typedef int64_t chooser(void *context, int64_t limit);

/* A valid geometry of at most `most` elements. Its lengths lie on both sides of every class's
 * bounds. Smaller choices make a simpler one. */
geometry geometry_draw(const vocabulary *v, call_form form, int64_t most, chooser *choose,
                       void *context);

#endif
