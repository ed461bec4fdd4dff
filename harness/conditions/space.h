/* Which combinations of conditions a form of an operation can have. */
#ifndef HARNESS_SPACE_H
#define HARNESS_SPACE_H

#include "harness/conditions/geometry.h"

/* The geometries that have one set of conditions. */
typedef struct {
    condition_row conditions;
    geometry smallest;
    geometry varied; /* Hardly larger, and chosen so that the classes use many lengths. */
    int64_t cost, varied_cost;
} shape_class;

typedef struct {
    const vocabulary *vocabulary;
    shape_class *classes; /* Of all that geometry_draw() can give. */
    size_t count;
    rule_list forbidden; /* The infeasible rules, to begin with. */
} space;

space *space_create(const vocabulary *v, call_form form);
void space_free(space *s);

/* Adds a class's conditions to a row. False if it has others. */
bool merge_conditions(const vocabulary *v, const condition_row *from, condition_row *into);

/* The values that an UNSET condition can take without breaking a rule, as bits. */
unsigned allowed_values(const vocabulary *v, const rule_list *forbidden, condition_row *r,
                        int position);

/* The n-th of those. It counts on around them, so that where there are few each is as likely. */
uint8_t nth_value(unsigned allowed, int n);

/* Sets the UNSET conditions of a row whose geometric ones are set. False if no choice will do. */
bool complete_row(const vocabulary *v, const rule_list *forbidden, condition_row *r,
                  chooser *choose, void *context);

/* Sets all UNSET conditions at random, and gives the class. NULL if no call has those that are set.
 */
const shape_class *space_complete(const space *s, condition_row *r, uint64_t *state);

#endif
