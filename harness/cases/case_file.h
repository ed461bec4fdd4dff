/* A file of cases. Anything wrong in it is fatal. */
#ifndef HARNESS_CASE_FILE_H
#define HARNESS_CASE_FILE_H

#include "harness/cases/store.h"

#define CASE_FORMAT "opconform cases"

enum {
    CASE_VERSION = 3
};

typedef struct case_file {
    char *path;
    store *store;   /* NULL until it is opened, or if the generator has made it. */
    json_t *index;  /* If it is parsed. */
    pools patterns; /* Read in blocks, as calls are parsed. So is an index that is not parsed whole.
                     */
    bool *has_block[9];
    int64_t read_bytes; /* In those blocks. */
    int holds;
    struct case_file *next; /* Of those that are open. */
} case_file;

/* With `parses`, the index is parsed. */
void case_file_open(case_file *file, bool parses);

/* The text of the index, of which that range has been read. NULL if it is shorter. */
const char *case_file_text(case_file *file, size_t start, size_t length);

void case_file_release(case_file *file);

#endif
