/* The cases of one file or a directory of them. */
#ifndef HARNESS_CASE_SET_H
#define HARNESS_CASE_SET_H

#include "harness/base/finding.h"
#include "harness/cases/call.h"

#define CASE_FORMAT "opconform cases"

typedef struct {
    const json_t *json;
    const char *id, *operation, *clause;
    int level;
    const pools *patterns;
    const char *path; /* Of its file. */
    int64_t elements; /* In its tensor arguments. The smallest failing case is shown first. */
    int64_t footprint, footprint_with_holes;
} test_case;

typedef struct {
    size_t count, file_count;
    test_case *cases;
    const test_case **by_id; /* The same, sorted. */
    json_t *clauses;         /* name: {"level", "text"} */
    json_t *digests;         /* file name: digest */
    struct case_file *files;
} case_set;

/* `path` NULL means the golden set. Anything wrong in a file is fatal. */
case_set *case_set_load(const char *path);
void case_set_free(case_set *set);

/* The paths of the files that it would load, as a NULL-terminated list. The caller frees all. */
char **case_file_paths(const char *path);

/* NULL if there is none. */
const test_case *case_with_id(const case_set *set, const char *id);

/* The `count` cases whose ids start as the glob does, before its first wildcard. */
const test_case *const *cases_that_may_match(const case_set *set, const char *glob, size_t *count);

/* Ids and clause names go into globs, commands and code, so none may hold a special character. */
bool is_plain_name(const char *name);

/* Checks a case and all its calls, but not that its clauses are defined. */
bool case_parse(test_case *t, const json_t *json, const pools *patterns, problem *p);

size_t case_call_count(const test_case *t);
void case_get_call(const test_case *t, size_t position, test_call *c);

/* Whether its last call has arguments that a port may, or must, refuse. */
bool case_has_bad_call(const test_case *t);

#endif
