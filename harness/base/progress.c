#include "harness/base/progress.h"

#include <stdio.h>
#include <unistd.h>

void progress_show(size_t done, size_t total, size_t failed)
{
    static const char full[] = "########################################";
    const size_t width = sizeof full - 1, steps = 500;
    if (done > 0 && done * steps / total == (done - 1) * steps / total)
        return;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r[%-*.*s] %zu of %zu, %zu failed", (int)width,
                (int)(done * width / total), full, done, total, failed);
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
