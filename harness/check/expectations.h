/* A port's known deviations. Each line is "KIND PATTERN...: REASON"; see docs/porting.md. */
#ifndef HARNESS_EXPECTATIONS_H
#define HARNESS_EXPECTATIONS_H

#include "harness/cases/case_set.h"

/* Returns an array of {"line", "kind", "reason", "patterns"}, where each pattern has had its braces
 * expanded. NULL, with the line's number in `p`, if the text is malformed. */
json_t *expectations_parse(const char *text, problem *p);

/* Anything wrong with the file is fatal. */
json_t *expectations_load(const char *path);

/* A glob on the id, a clause, or +clause for the cases that rely on it too. */
bool pattern_matches(const char *pattern, const test_case *t);

/* Turns the finding for a listed case into "expected" or "unexpected-pass", as it deserves. */
void expectations_apply(const json_t *expectations, const test_case *t, json_t *finding);

/* A message for each line with a pattern that matches no case at all. */
json_t *expectations_unmatched(const json_t *expectations, const case_set *set);

#endif
