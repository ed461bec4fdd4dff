/* Finds the fewest conditions that part failing calls from passing ones. */
#ifndef HARNESS_SEPARATION_H
#define HARNESS_SEPARATION_H

#include "harness/conditions/conditions.h"

enum {
    MOST_SEPARATED_CLAUSES = 64
};

typedef struct {
    condition_row conditions;
    int clause; /* A number for it, which may serve as a condition. -1 if it has none. */
    bool failed;
} sample;

typedef struct {
    conjunction when;
    int clause; /* -1 unless the failures are confined to one. */
} separation;

bool separation_has(const separation *s, const sample *each);

/* The one that explains most, which may leave other failures for a further search. Some of its
 * calls may pass, since a fault need not show in every one. False if none does better than chance.
 */
bool find_separation(const vocabulary *v, const sample samples[], size_t count, separation *found);

#endif
