/* A file that appears whole or not at all. A failure is reported, and keeps the old file. */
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

/* A failure of the first is fatal. The others return false, so that more outputs can be tried. */
void output_commit(output_file *file);
bool output_try_commit(output_file *file);

/* Replaces nothing: if the name has been taken meanwhile, takes another, and says so. */
bool output_commit_beside(output_file *file);

/* Waits for other runs that do this in the file's directory. Closing the descriptor lets them go
 * on. Some network file systems have no such locks, and then it does not wait. */
int output_lock(const output_file *file);

/* Leaves the old file as it is. Does nothing if `file` is NULL. */
void output_abandon(output_file *file);

/* Writes the document and commits. Does nothing if `file` is NULL. */
bool output_json(output_file *file, const json_t *document);

/* Whether the file's first 4 KiB match the glob, which tells one of ours from anything else. */
bool has_mark(const char *path, const char *glob);

#endif
