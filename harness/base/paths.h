/* Where the command's own files are: beside it in a build tree, else at a fixed distance from it,
 * so that an installation can be moved. */
#ifndef HARNESS_PATHS_H
#define HARNESS_PATHS_H

/* Each returns a path for the caller to free. It need not exist. */
char *path_of_program(const char *name);
char *path_of_golden_set(void);
char *path_of_headers(void);

/* A file that is installed as it stands in the source tree, such as "ports/worker.py". */
char *path_of_source(const char *name);

#endif
