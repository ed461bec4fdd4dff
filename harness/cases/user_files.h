/* The case files that --golden names. Unlike the golden set's, they are parsed and checked whole.
 */
#ifndef HARNESS_USER_FILES_H
#define HARNESS_USER_FILES_H

#include "harness/cases/case_set.h"

/* Of a file, or of those in a directory: a NULL-terminated list. The caller frees all. */
char **case_file_paths(const char *where);

void user_files_load(case_set *set, const char *path);

/* The same for the files that the generator makes, which are only in memory. */
void user_files_generate(case_set *set, const case_source *from);

#endif
