#include "reports/staging.h"

#include "harness/base/base.h"
#include "harness/base/cleanup.h"
#include "harness/base/output.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void make_directory(const char *directory)
{
    char *path = format("%s/", directory);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            die("cannot create %s: %s", path, strerror(errno));
    }
    free(path);
}

staging staging_open(const char *destination)
{
    make_directory(destination);
    char *path = format("%s/.opconform-XXXXXX", destination);
    if (!mkdtemp(path))
        die("cannot write in %s: %s", destination, strerror(errno));
    return (staging){destination, path, cleanup_file(path)};
}

/* A plot's pictures and data are known by the script beside them. */
static bool was_written_by_report(const char *path)
{
    if (has_suffix(path, ".html"))
        return has_mark(path, "*<title>opconform report</title>*");
    if (has_suffix(path, ".md"))
        return has_mark(path, "## opconform\n*");
    char *script = format("%.*s.gp", (int)(strrchr(path, '.') - path), path);
    bool is_ours = has_mark(script, "stem = '*'\nheading = '*");
    free(script);
    return is_ours;
}

static void refuse_foreign_file(const staging *s, const char *name)
{
    char *path = format("%s/%s", s->destination, name);
    struct stat status;
    if (lstat(path, &status) == 0 && !(S_ISREG(status.st_mode) && was_written_by_report(path)))
        die("will not replace %s, which no report wrote; choose another -o, or remove it", path);
    free(path);
}

static void move(const staging *s, const char *name)
{
    char *from = format("%s/%s", s->path, name), *to = format("%s/%s", s->destination, name);
    if (rename(from, to) != 0)
        die("cannot write %s: %s", to, strerror(errno));
    free(from);
    free(to);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

void staging_commit(staging *s)
{
    struct dirent **files;
    int count = scandir(s->path, &files, is_visible, alphasort);
    if (count < 0)
        die("cannot read %s: %s", s->path, strerror(errno));
    for (int i = 0; i < count; i++)
        refuse_foreign_file(s, files[i]->d_name);
    interruptions_defer();
    for (int i = 0; i < count; i++) {
        move(s, files[i]->d_name);
        free(files[i]);
    }
    free(files);
    cleanup_now(s->ticket);
    free(s->path);
}
