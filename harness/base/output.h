/* A file that appears whole or not at all. Any failure is fatal, and keeps the old file. */
#ifndef HARNESS_OUTPUT_H
#define HARNESS_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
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

/* Waits for other runs that do this in the file's directory. Closing the descriptor lets them go
 * on. Some network file systems have no such locks, and then it does not wait. */
int output_lock(const output_file *file);

/* Leaves the old file as it is. Does nothing if `file` is NULL. */
void output_abandon(output_file *file);

/* Writes the document and commits. Does nothing if `file` is NULL. */
void output_json(output_file *file, const json_t *document);

/* Whether the text is near the start of the file, which tells one of ours from anything else. */
bool has_mark(const char *path, const char *mark);

/* Removes the file if it has the mark. A run that fails must not leave that result to be taken for
 * its own. */
void output_remove_stale(const char *path, const char *mark);

#endif
