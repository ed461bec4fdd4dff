/* The golden set, or the cases of one file or a directory of them. */
#ifndef HARNESS_CASE_SET_H
#define HARNESS_CASE_SET_H

#include "harness/cases/case.h"
#include "harness/cases/case_file.h"

typedef struct {
    int edition; /* The cases of later ones are known by name, and never selected. */
    size_t count, file_count;
    test_case *cases;
    const test_case **by_id; /* The same, sorted. */
    json_t *clauses;         /* name: {"level", "text"} */
    json_t *general_clauses; /* Those of them that have no cases, and are judged in any case. */
    json_t *digests;         /* file name: digest */
    case_file *files;
    declaration *declarations; /* The golden set's, and then any others of the files. */
    json_t *catalogue;         /* These two hold the golden cases' names. */
    char *catalogue_text;
} case_set;

/* That of the golden set which the command comes with. */
int newest_edition(void);

/* `path` NULL means that edition of the golden set, or with 0 its newest. Anything wrong in a file
 * is fatal. */
case_set *case_set_load(const char *path, int edition);
void case_set_free(case_set *set);

/* Reads and examines a case, which must be done before its calls are used. Only the main thread
 * may, and only while it is alone. */
void case_set_read(const case_set *set, const test_case *t);

/* Whether loading the first would read the second. */
bool case_set_would_read(const char *golden, const char *path);

/* Whether a line of expectations or of a baseline starts with "edition". If so, sets it; to 0, with
 * a problem, if it is not one that we have. */
bool parse_edition_line(const char *line, int *edition, problem *p);

/* NULL if there is none. */
const test_case *case_with_id(const case_set *set, const char *id);

/* The `count` cases whose ids start as the glob does, before its first wildcard. */
const test_case *const *cases_that_may_match(const case_set *set, const char *glob, size_t *count);

/* The `count` cases of one function, of every edition. */
const test_case *const *cases_of_function(const case_set *set, const char *function, size_t *count);

#endif
