/* A file that appears whole or not at all. Any failure is fatal, and keeps the old file. */
#ifndef HARNESS_OUTPUT_H
#define HARNESS_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;
    char *temporary; /* NULL for a pipe or a device, which is written directly. */
    int ticket;
} output_file;

/* Open it before the work starts, so that a bad path is refused at once. NULL gives NULL. */
output_file *output_open(const char *path);
void output_commit(output_file *file);

/* Writes the document and commits. Does nothing if `file` is NULL. */
void output_json(output_file *file, const json_t *document);

#endif
