/* A check's failures in groups with one cause each, from its JSON alone.
 *
 * A group has a "clause", a "level" (the lowest at which it shows), an "extent" in words, and the
 * "cases" themselves, the best example first. Each list has the lowest levels first. */
#ifndef HARNESS_DEVIATIONS_H
#define HARNESS_DEVIATIONS_H

#include "harness/base/entry.h"

/* Those that fail the run. Each also has the "when", "symptom" and "known" of its finding. */
json_t *findings_of(const json_t *check);

/* Those that the expectations or the baseline accept. Each also has a "kind" and a "reason". */
json_t *known_deviations_of(const json_t *check);

size_t count_at_level(const json_t *groups, clause_level level);

/* Lower is better. A case of a higher level might show a convention and not the bug, a crash may be
 * luck, and a case of another clause tells less. */
int rank_as_example(const json_t *group, const json_t *entry);

/* The first of the lowest rank. */
json_t *best_example(const json_t *group);

/* The case with the shortest reproduction, or one that says why it has none, or else the first. */
const json_t *example_of(const json_t *group);

/* "negative with bfloat16: a NaN has the wrong sign (35 cases of negative.sign)" */
json_t *group_sentence(const json_t *group);

/* "copysign.zero (core)" */
json_t *group_heading(const json_t *check, const json_t *group);

#endif
