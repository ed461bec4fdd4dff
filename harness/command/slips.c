#include "harness/command/slips.h"

#include <sys/stat.h>

static bool is_regular(const char *path, struct stat *status)
{
    return path && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) != 0)
        return equal(a, b);
    return S_ISREG(first.st_mode) && is_regular(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static void refuse_overwriting(const options *o)
{
    const char *const files[] = {o->json, o->junit, o->draft, o->expect, o->golden};
    for (size_t written = 0; written < 3; written++) {
        bool taken = false;
        for (size_t other = written + 1; other < COUNT_OF(files); other++)
            taken |= is_same_file(files[written], files[other]);
        for (int i = 0; i < o->operand_count; i++)
            taken |= is_same_file(o->operands[i], files[written]);
        if (taken)
            die("cannot write %s: the command also names it for something else", files[written]);
    }
    struct stat status;
    if (is_regular(o->draft, &status) && status.st_size > 0)
        die("%s exists, and may have been edited; remove it to make a new draft", o->draft);
}

static bool names_a_port(const options *o, const char *name)
{
    size_t length = strlen(name);
    for (int i = 0; i < o->operand_count; i++)
        if (strncmp(o->operands[i], name, length) == 0 && strchr(":", o->operands[i][length]))
            return true;
    return false;
}

void refuse_slips_in(const options *o)
{
    refuse_overwriting(o);
    const char *name;
    json_t *python;
    json_object_foreach (o->port.pythons, name, python) {
        struct stat status;
        if (*name && !names_a_port(o, name))
            die("--python %s=... names none of the ports", name);
        if (strchr(text_of(python), '/') && stat(text_of(python), &status) == 0 &&
            S_ISDIR(status.st_mode))
            die("--python %s is a directory; name its interpreter, such as bin/python",
                text_of(python));
    }
}
