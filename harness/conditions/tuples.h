/* Sets of pairs and triples of conditions' values, within one form. */
#ifndef HARNESS_TUPLES_H
#define HARNESS_TUPLES_H

#include "harness/conditions/space.h"

/* An item is a value of a condition. A tuple is three in ascending order, and a pair repeats its
 * second. */
typedef struct {
    const vocabulary *vocabulary;
    int item_count, first_item[MOST_CONDITIONS + 1];
    int huge; /* The item for the largest size. Such cases are so costly that it is in no triple. */
    bool *members;
    size_t sizes[4]; /* The number of pairs, and of triples, at 2 and 3. */
} tuple_set;

tuple_set tuples_create(const vocabulary *v);
void tuples_release(tuple_set *t);

static inline size_t tuples_capacity(const tuple_set *t)
{
    return (size_t)t->item_count * (size_t)t->item_count * (size_t)t->item_count;
}

/* The conditions of the tuple at that place in `members`, with the others UNSET. */
condition_row tuple_at(const tuple_set *t, size_t place);
int tuple_width(const tuple_set *t, size_t place);

void tuples_add(tuple_set *t, const condition_row *r);
void tuples_remove(tuple_set *t, const condition_row *r);

/* How many of the row's tuples are in the set. With a `condition` other than -1, of those with it.
 */
int tuples_in_row(const tuple_set *t, const condition_row *r, int with_condition);

/* Those that some call of the space has, up to `most_width`. */
tuple_set feasible_tuples(const space *s, int most_width);

#endif
