#include "harness/base/files.h"

#include "harness/base/base.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 256, /* Shells hand out numbers below this. */
    MOST_LINKS = 40,
};

void open_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream)
            die("cannot open /dev/null: %s", strerror(errno));
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int inherited_stream(const char *path)
{
    struct stat named, held;
    if (stat(path, &named) != 0)
        return -1;
    /* The command's own descriptors all have FD_CLOEXEC. */
    for (int stream = STDOUT_FILENO; stream < MOST_DESCRIPTORS; stream++)
        if (fcntl(stream, F_GETFD) == 0 && (fcntl(stream, F_GETFL) & O_ACCMODE) != O_RDONLY &&
            fstat(stream, &held) == 0 && is_same_inode(&named, &held))
            return stream;
    return -1;
}

static char *resolve(const char *path, int links)
{
    const char *name = basename(path);
    AUTO_FREE char *typed = format("%.*s.", (int)(name - path), path),
                   *directory = realpath(typed, NULL);
    char *resolved = directory ? format("%s/%s", directory, name) : format("%s", path);
    char target[PATH_MAX] = "";
    if (directory && links < MOST_LINKS && readlink(resolved, target, sizeof target - 1) > 0) {
        AUTO_FREE char *next =
            *target == '/' ? format("%s", target) : format("%s/%s", directory, target);
        free(resolved);
        resolved = resolve(next, links + 1);
    }
    return resolved;
}

char *resolve_path(const char *path)
{
    return resolve(path, 0);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) == 0)
        return S_ISREG(first.st_mode) && stat(b, &second) == 0 && is_same_inode(&first, &second);
    AUTO_FREE char *whole_a = resolve_path(a), *whole_b = resolve_path(b);
    return equal(whole_a, whole_b);
}

bool has_contents(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           inherited_stream(path) < 0;
}

char *claim_free_name(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    int stem = (int)(dot && dot > basename(path) ? (size_t)(dot - path) : strlen(path));
    for (int number = 1;; number++) {
        char *name =
            number == 1 ? format("%s", path) : format("%.*s-%d%s", stem, path, number, path + stem);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0) {
            close(file);
            return name;
        }
        free(name);
        if (errno != EEXIST)
            return NULL;
    }
}
