/* Tells a new finding from one that has been reported, by the conditions that it needs.
 */
#ifndef HARNESS_DISTINCT_H
#define HARNESS_DISTINCT_H

#include "harness/fuzz/trial.h"

typedef struct {
    trial shrunk;
    unsigned
        values[MOST_CONDITIONS]; /* For each condition, a bit for each that it is taken to allow. */
} distinct_failure;

/* Takes the trial. Varies each of its choices, and its form, to see what it needs. */
distinct_failure distinct_create(campaign *c, trial shrunk);

bool distinct_has(const distinct_failure *d, const trial *t);

/* Calls with these conditions have proved to shrink to it, and need not be shrunk again. */
void distinct_widen(distinct_failure *d, const condition_row *conditions);

/* The conditions that it seems to need, as in a pattern of the expectations. */
json_t *distinct_pattern(const distinct_failure *d);

#endif
