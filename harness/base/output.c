#include "harness/base/output.h"

#include "harness/base/base.h"
#include "harness/base/cleanup.h"
#include "harness/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

output_file *output_open(const char *path)
{
    if (!path)
        return NULL;
    output_file *file = allocate(1, sizeof *file);
    struct stat status;
    int inherited = inherited_stream(path);
    if (inherited >= 0) {
        file->path = format("%s", path);
        file->stream = fdopen(fcntl(inherited, F_DUPFD_CLOEXEC, 0), "w");
    } else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->path = format("%s", path);
        file->stream = fopen(path, "we");
    } else {
        /* Replace what a symbolic link points to, not the link. */
        file->path = resolve_path(path);
        /* In a container, a run that was killed may have had this pid. */
        file->temporary = format("%s.%d-%.0f.partial", file->path, (int)getpid(), 1e6 * now());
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

bool output_try_commit(output_file *file)
{
    bool is_whole = fflush(file->stream) == 0 && !ferror(file->stream);
    is_whole = fclose(file->stream) == 0 && is_whole &&
               (!file->temporary || rename(file->temporary, file->path) == 0);
    if (!is_whole)
        note("cannot write %s: %s", file->path, strerror(errno));
    if (!is_whole && file->temporary)
        unlink(file->temporary);
    release(file);
    return is_whole;
}

void output_commit(output_file *file)
{
    if (!output_try_commit(file))
        quick_exit(EXIT_UNUSABLE);
}

bool output_commit_beside(output_file *file)
{
    if (file->temporary && has_contents(file->path)) {
        char *other = claim_free_name(file->path);
        if (!other) {
            note("cannot write beside %s: %s", file->path, strerror(errno));
            output_abandon(file);
            return false;
        }
        note("%s has appeared meanwhile, so this run wrote %s", file->path, other);
        free(file->path);
        file->path = other;
    }
    return output_try_commit(file);
}

int output_lock(const output_file *file)
{
    AUTO_FREE char *path = format("%s", file->path);
    int directory = open(dirname(path), O_RDONLY | O_CLOEXEC);
    flock(directory, LOCK_EX);
    return directory;
}

void output_abandon(output_file *file)
{
    if (!file)
        return;
    fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    release(file);
}

bool output_json(output_file *file, const json_t *document)
{
    if (!file)
        return true;
    if (json_dumpf(document, file->stream, JSON_COMPACT | JSON_REAL_PRECISION(9)) != 0 &&
        !ferror(file->stream))
        die("out of memory");
    fputc('\n', file->stream);
    return output_try_commit(file);
}

bool has_mark(const char *path, const char *glob)
{
    char start[4096] = "";
    FILE *file = has_contents(path) ? fopen(path, "re") : NULL;
    bool found =
        file && fread(start, 1, sizeof start - 1, file) > 0 && fnmatch(glob, start, 0) == 0;
    if (file)
        fclose(file);
    return found;
}
