/* The shapes of a call, without its dtypes, strides or data. */
#ifndef HARNESS_GEOMETRY_H
#define HARNESS_GEOMETRY_H

#include "harness/cases/call.h"
#include "harness/conditions/vocabulary.h"

typedef struct {
    oc_form form;
    int rank;
    int64_t shape[MAX_RANK]; /* What the operands broadcast to. With an index, that of x. */
    struct operand_geometry {
        bool is_number;     /* Or for an index, a list. */
        int missing_axes;   /* How many leading ones it lacks. */
        uint32_t broadcast; /* A bit for each axis of the result along which it is repeated. */
    } operands[MOST_OPERANDS];
    int axis; /* From 0, or -1 if there is none. */

    /* Of the index along the axis: its length, its distinct positions (-1 if there is no index),
     * and how often it names one at most. */
    int64_t index_length, positions, repeats;
} geometry;

int64_t geometry_count(const geometry *g);

/* The shape of an operand as a tensor, or with -1 of the result. Returns its rank. */
int geometry_shape(const vocabulary *v, const geometry *g, int position, int64_t shape[]);

/* The terms in the longest sum of a gradient, or 0 if it has no sum. */
int64_t geometry_sum_length(const vocabulary *v, const geometry *g);

/* Sets the geometric conditions, makes those ABSENT that do not apply, and leaves the rest UNSET.
 */
condition_row geometry_conditions(const vocabulary *v, const geometry *g);

/* A source of choices, each in [0, limit). */
typedef int64_t chooser(void *context, int64_t limit);

/* A valid geometry of at most `most` elements. Its lengths lie on both sides of every class's
 * bounds. Smaller choices make a simpler one. */
geometry geometry_draw(const vocabulary *v, oc_form form, int64_t most, chooser *choose,
                       void *context);

#endif
