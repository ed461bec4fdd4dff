#include "harness/base/output.h"

#include "harness/base/base.h"
#include "harness/base/cleanup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

output_file *output_open(const char *path)
{
    if (!path)
        return NULL;
    output_file *file = allocate(1, sizeof *file);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->path = format("%s", path);
        file->stream = fopen(path, "we");
    } else {
        /* Replace what a symbolic link points to, not the link. */
        char *target = realpath(path, NULL);
        file->path = target ? target : format("%s", path);
        file->temporary = format("%s.%d.partial", file->path, (int)getpid());
        file->ticket = cleanup_file(file->temporary);
        file->stream = fopen(file->temporary, "wxe");
    }
    if (!file->stream)
        die("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void release(output_file *file)
{
    if (file->temporary)
        cleanup_cancel(file->ticket);
    free(file->temporary);
    free(file->path);
    free(file);
}

void output_commit(output_file *file)
{
    if (fflush(file->stream) != 0 || ferror(file->stream) || fclose(file->stream) != 0 ||
        (file->temporary && rename(file->temporary, file->path) != 0))
        die("cannot write %s: %s", file->path, strerror(errno));
    release(file);
}

void output_json(output_file *file, const json_t *document)
{
    if (!file)
        return;
    if (json_dumpf(document, file->stream, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) != 0)
        die("cannot write %s: %s", file->path, strerror(errno));
    fputc('\n', file->stream);
    output_commit(file);
}
