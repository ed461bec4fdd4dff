/* A file of cases. Anything wrong in it is fatal. */
#ifndef HARNESS_CASE_FILE_H
#define HARNESS_CASE_FILE_H

#include "harness/cases/store.h"

#define CASE_FORMAT "opconform cases"

enum {
    CASE_VERSION = 2
};

typedef struct {
    char *path;
    store *store; /* NULL until it is opened. */
    char *text;   /* Its index, if that is not parsed. */
    size_t text_size;
    pools patterns; /* Read as calls are parsed, in blocks. */
    bool *has_block[9];
} case_file;

/* With `parses`, store_index() has the index. Else `text` has. */
void case_file_open(case_file *file, bool parses);
void case_file_release(case_file *file);

#endif
