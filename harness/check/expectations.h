/* A port's known deviations. Each line is "KIND PATTERN...: REASON"; see docs/ci.md. */
#ifndef HARNESS_EXPECTATIONS_H
#define HARNESS_EXPECTATIONS_H

#include "harness/cases/case_set.h"
#include "harness/check/ruling.h"

typedef struct expectations expectations;

/* They list nothing yet. `set` must outlive them. */
expectations *expectations_create(const case_set *set);
void expectations_free(expectations *e);

/* Adds the lines of one file. False, with the line's number in `p`, if the text is malformed. */
bool expectations_parse(expectations *e, const char *path, const char *text, problem *p);

/* Finds the cases that each line lists. Those that are to be run must have been read. */
void expectations_bind(expectations *e);

/* The "expect" of a check's JSON, or NULL if there is no file. */
json_t *expectations_describe(const expectations *e);

/* Whether a line of that kind lists the case. */
bool expectations_list(const expectations *e, const test_case *t, line_kind kind);

/* The narrowest kind of line that covers a failure. */
line_kind kind_for_failure(const judgement *j);

/* The line that covers a failure. The case need not be in the set, nor the lines bound. */
listing expectations_covering(const expectations *e, const test_case *t, const judgement *j);

/* The line that covers the case's deviation, or lists it although it passes. Else KIND_NONE. */
listing expectations_listing(const expectations *e, const test_case *t, const judgement *j);

/* A message for each line that has nothing to say: a pattern of it matches no case at all, or
 * each of its `selected` cases is of a function that is `absent`, as in {function: true}. */
json_t *expectations_unmatched(const expectations *e, const test_case *const selected[],
                               const json_t *absent);

/* For a run of all cases: adds to those a message for each line with a general clause that none of
 * the rulings breaks. */
void expectations_add_unbroken(const expectations *e, const ruling rulings[], size_t count,
                               json_t *unmatched);

#endif
