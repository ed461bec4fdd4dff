/* A file that appears whole or not at all. Any failure is fatal, and keeps the old file. */
#ifndef HARNESS_OUTPUT_H
#define HARNESS_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a stream, a pipe or a device, which is written directly. */
    int ticket;
} output_file;

/* Open it before the work starts, so that a bad path is refused at once. NULL gives NULL. */
output_file *output_open(const char *path);
void output_commit(output_file *file);

/* Replaces nothing: if the name has been taken meanwhile, takes another, and says so. */
void output_commit_beside(output_file *file);

/* Leaves the old file as it is. Does nothing if `file` is NULL. */
void output_abandon(output_file *file);

/* Writes the document and commits. Does nothing if `file` is NULL. */
void output_json(output_file *file, const json_t *document);

/* Removes the file if `mark` is near its start, which tells an earlier result from anything else. A
 * run that fails must not leave that result to be taken for its own. */
void output_remove_stale(const char *path, const char *mark);

#endif
