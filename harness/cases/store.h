/* The HDF5 container of case files and results files: a JSON index, and four arrays of bit
 * patterns. A file that is not such a container is fatal. */
#ifndef HARNESS_STORE_H
#define HARNESS_STORE_H

#include "harness/cases/call.h"

typedef struct store store;

/* In place of a width: the bytes of the index. */
enum {
    INDEX_TEXT = 0
};

/* `format` is what the index must call itself. */
store *store_open(const char *path, const char *format, int newest_version);

/* For a caller that parses only parts of the index. store_index() is NULL. */
store *store_open_unparsed(const char *path);
void store_close(store *s);

json_t *store_index(const store *s);
int64_t store_count(const store *s, int width);

/* The range must be inside the array. */
void store_read(const store *s, int width, int64_t start, int64_t count, void *into);

void store_write(const char *path, const json_t *index, const pools *patterns);

#endif
