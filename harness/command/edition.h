/* Which edition of the golden set a run takes. */
#ifndef HARNESS_EDITION_H
#define HARNESS_EDITION_H

#include "harness/command/options.h"

/* An expectations file or a baseline. It may be a pipe, and so is read once. */
typedef struct {
    const char *path;
    char *text;
} stored_text;

/* The one that --edition names; else that of the files, where one that names none is of edition 1;
 * else 1 under --require; else the newest. Files that disagree are fatal. */
int edition_for(const options *o, const stored_text files[], size_t count);

#endif
