/* An outcome says in a few words what a port did with a case, so that two runs can be compared:
 *
 *     pass                                   fail refused:TypeError
 *     crash                                  fail ok,accepted=5d0c6f1e9a3b7c24
 *
 * After "fail" comes a word for each call: "ok", or the cause, with the class of the exception or a
 * digest of what was wrong. Baselines store outcomes, so their form must never change. */
#ifndef HARNESS_OUTCOME_H
#define HARNESS_OUTCOME_H

#include "harness/base/finding.h"

/* The word for a call that has been judged. */
json_t *outcome_word(const json_t *finding, uint64_t digest);

bool outcome_is_valid(const char *outcome);

/* Whether it has a verdict on a call: it is not "unsupported" or "missing". */
bool outcome_is_judged(const char *outcome);

/* It is not the case's own result, but says that the case made a later one fail. */
bool outcome_is_spoiling(const char *outcome);

/* For the caller to free. */
char *outcome_without_digests(const char *outcome);

/* Whether they are equal but for their digests. */
bool outcomes_are_alike(const char *a, const char *b);

/* An array of its words other than "ok". A verdict that stands alone, other than "pass", is one. */
json_t *outcome_words(const char *outcome);

/* {cause: true}. A verdict that stands alone counts as one. */
json_t *outcome_causes(const char *outcome);
bool is_cause(const char *name);

/* The port died, hung, lost its device, or wrote where it must not. */
bool is_unsafe_cause(const char *name);
bool outcome_is_unsafe(const char *outcome);
bool any_is_unsafe(const json_t *outcomes);

/* A new reference to a finding's "outcomes", or to the one that its verdict and cause imply. */
json_t *outcomes_in(const json_t *finding);

#endif
