/* A case: the calls that test one clause. */
#ifndef HARNESS_CASE_H
#define HARNESS_CASE_H

#include "harness/base/entry.h"
#include "harness/base/symptom.h"
#include "harness/cases/call.h"
#include "harness/cases/declaration.h"

typedef struct {
    const char *id, *operation, *clause;
    const json_t *relies, *needs;
    int level;
    int edition; /* The first that has it. */
    bool is_quick;
    const char *path;               /* Of its file. */
    const declaration *declaration; /* NULL if its calls have no conditions. */

    /* It is either parsed, or a stretch of its file's index, which takes far less memory. */
    const json_t *json;
    const char *text;
    size_t start, length;
    const pools *patterns;

    /* These are known once it has been examined. */
    size_t call_count;
    bool has_bad_call; /* Its last call has arguments that a port may, or must, refuse. */
    bool has_twin;     /* It may be refused, and so comes after a plain call. */
    int64_t elements;  /* In its tensor arguments. The smallest failing case is shown first. */
    int64_t footprint, footprint_with_holes;
    condition_row conditions; /* Of its first call. */

    symptoms symptoms; /* Only in a copy, for patterns to match: how it has failed. */
} test_case;

/* Ids and clause names go into globs, commands and code, so none may hold a special character. */
bool is_plain_name(const char *name);

/* Checks all its calls, and sets what follows from them. */
bool case_examine(test_case *t, problem *p);

/* Also examines it. It does not check that its clauses are defined. */
bool case_parse(test_case *t, const json_t *json, const pools *patterns, const declaration *d,
                problem *p);

/* Patterns that have been read are forgotten to save memory, unless a case of their file is held.
 * So a call that is parsed without a hold lasts only until any case is held, let go or read. */
void case_hold(const test_case *t);
void case_let_go(const test_case *t);

/* A new reference to the array of its calls, which must outlive any that is taken from it. */
json_t *case_calls(const test_case *t);
void case_get_call(const test_case *t, const json_t *calls, size_t position, test_call *c);
condition_row conditions_of_call(const test_case *t, size_t position);

#endif
