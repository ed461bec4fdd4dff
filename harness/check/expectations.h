/* A port's known deviations. Each line is "KIND PATTERN...: REASON"; see docs/ci.md. */
#ifndef HARNESS_EXPECTATIONS_H
#define HARNESS_EXPECTATIONS_H

#include "harness/cases/case_set.h"

typedef struct expectations expectations;

/* NULL, with the line's number in `p`, if the text is malformed. `set` must outlive the result. */
expectations *expectations_parse(const char *text, const case_set *set, problem *p);

/* Anything wrong with the file, or with its text, is fatal. A NULL text lists nothing. The cases to
 * be run must have been read. */
char *expectations_read(const char *path);
expectations *expectations_load(const char *path, const char *text, const case_set *set);
void expectations_free(expectations *e);

/* An array of the port's versions that the file was made for. It stays with `e`. */
json_t *expectations_versions(const expectations *e);

/* Equal for two files whose lines have the same kinds and patterns. */
uint64_t expectations_digest(const expectations *e);

/* Whether a line of that kind lists the case. */
bool expectations_list(const expectations *e, const test_case *t, const char *kind);

/* The narrowest kind of line that covers a failure. */
const char *kind_for_failure(const json_t *finding);

/* Whether a line covers the failure of a case that is not in the set. */
bool expectations_cover(const expectations *e, const test_case *t, const json_t *finding);

/* Turns the finding for a listed case into "expected" or "unexpected-pass", as it deserves. */
void expectations_apply(const expectations *e, const test_case *t, json_t *finding);

/* A message for each line that has nothing to say: a pattern of it matches no case at all, or the
 * port lacks the function for each of its cases among the `findings`. */
json_t *expectations_unmatched(const expectations *e, const json_t *findings);

#endif
