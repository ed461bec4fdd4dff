/* What a path really names. */
#ifndef HARNESS_FILES_H
#define HARNESS_FILES_H

#include <stdbool.h>

/* Opens /dev/null for each standard stream that is closed, so that no file takes its number. */
void open_standard_streams(void);

/* The descriptor that the command was started with and that writes to this file, or -1. */
int inherited_stream(const char *path);

/* The path without symbolic links, for the caller to free. The file need not exist. */
char *resolve_path(const char *path);

/* Whether both name one regular file, or one that does not exist yet. NULL names none. */
bool is_same_file(const char *a, const char *b);

bool has_contents(const char *path);

/* Creates an empty file called "a.txt" or, if that is taken, "a-2.txt" and so on. Returns its name
 * for the caller to free, or NULL with errno set. */
char *claim_free_name(const char *path);

#endif
