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
    json_t *clauses; /* name: {"level", "text"} */
    json_t *digests; /* file name: digest */
    struct case_file *files;
} case_set;

/* `path` NULL means the golden set. Anything wrong in a file is fatal. */
case_set *case_set_load(const char *path);
void case_set_free(case_set *set);

/* Checks a case and all its calls, but not that its clauses are defined. */
bool case_parse(test_case *t, const json_t *json, const pools *patterns, problem *p);

size_t case_call_count(const test_case *t);
void case_get_call(const test_case *t, size_t position, test_call *c);

#endif
