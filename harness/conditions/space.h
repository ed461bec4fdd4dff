/* Which combinations of conditions a form of an operation can have. */
#ifndef HARNESS_SPACE_H
#define HARNESS_SPACE_H

#include "harness/conditions/geometry.h"

enum {
    MOST_DRAWS = 32
};

/* A geometry, as the choices that draw it. */
typedef struct {
    uint8_t choices[MOST_DRAWS];
    int64_t cost;
} drawn_geometry;

/* The geometries that have one set of conditions. */
typedef struct {
    condition_row conditions;
    drawn_geometry smallest;
    drawn_geometry varied; /* Hardly larger, and chosen so that the classes use many lengths. */
} shape_class;

typedef struct {
    const vocabulary *vocabulary;
    oc_form form;
    shape_class *classes; /* Of what geometry_draw() gives. */
    size_t count, words;
    uint64_t *having;    /* For each condition and value, a bit for each class that allows it. */
    rule_list forbidden; /* The infeasible rules, to begin with. */
} space;

space *space_create(const vocabulary *v, oc_form form);
void space_free(space *s);

geometry space_geometry(const space *s, const drawn_geometry *drawn);

/* Sets `bits`, of s->words words, to the classes that agree with the row. False if none does. */
bool space_find_classes(const space *s, const condition_row *r, uint64_t bits[]);

/* The first of those from `start` on, going round at the end. */
size_t space_next_class(const space *s, const uint64_t bits[], size_t start);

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
