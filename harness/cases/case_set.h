/* The golden set; or the cases of a file, of a directory of them, or of a user's operations. */
#ifndef HARNESS_CASE_SET_H
#define HARNESS_CASE_SET_H

#include "harness/cases/case.h"
#include "harness/cases/case_file.h"
#include "harness/cases/generator.h"

typedef struct {
    int edition; /* The cases of later ones are known by name, and never selected. */
    size_t count, file_count;
    test_case *cases;
    const test_case **by_id; /* The same, sorted. */
    json_t *clauses;         /* name: {"level", "text"} */
    json_t *general_clauses; /* Those of them that have no cases, and are judged in any case. */
    json_t *digests;         /* file name: digest */
    case_file *files;
    declaration *declarations; /* The user's, the golden set's, and any others of the files. */
    json_t *catalogue;         /* These two hold the golden cases' names. */
    char *catalogue_text;
} case_set;

/* That of the golden set which the command comes with. */
int newest_edition(void);

/* The first that is not NULL counts. With none, it is the golden set. */
typedef struct {
    const char *path;
    operations_file operations;
    bool is_quick;       /* Of the operations, only the quick cases are needed, */
    const json_t *globs; /* and only those that one of these may match, if there are any. */
    int edition;         /* Of the golden set, or 0 for its newest. */
} case_source;

/* Anything wrong in a file is fatal. */
case_set *case_set_load(case_source from);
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
