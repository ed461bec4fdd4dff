/* The golden set's list of its editions and cases, by which a run reads only the cases that it
 * needs. */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/cases/case_set.h"

/* Fills in the files and cases of all editions, and the clauses, digests and levels of
 * set->edition. */
void catalogue_load(case_set *set);

json_t *catalogue_general_clauses(void);

/* Appends them to the list, and returns that. */
declaration *golden_declarations(declaration *list);
bool is_golden_function(const char *function);

/* The edition that first has a case file of that name, or 0. */
int edition_of_file(const char *name);

/* Whether it is one of the golden set's files. */
bool is_golden_file(const char *path);

#endif
