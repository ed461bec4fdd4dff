/* A progress bar, drawn only when standard error is a terminal. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include <stddef.h>

void progress_show(size_t done, size_t total, size_t failed);
void progress_clear(void);

#endif
