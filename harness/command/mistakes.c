#include "harness/command/mistakes.h"

#include "harness/base/files.h"
#include "harness/ports/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A port may load any file of code, such as its adapter or a module beside it. */
static bool is_code(const char *path)
{
    char *target = resolve_path(path);
    bool code = has_contents(target) && (has_suffix(target, ".py") || has_suffix(target, ".so"));
    free(target);
    return code;
}

static bool is_input(const options *o, const char *path)
{
    bool found = case_set_would_read(o->golden, path);
    for (size_t i = 0; i < o->expect_count; i++)
        found |= is_same_file(o->expects[i], path);
    for (int i = 0; i < o->operand_count; i++)
        found |= is_same_file(o->operands[i], path);
    for (size_t i = 0; i < o->baseline_count && path != o->save_baseline; i++)
        found |= is_same_file(o->baselines[i], path);
    const char *name;
    json_t *python;
    json_object_foreach (o->port.pythons, name, python)
        found |= is_same_file(text_of(python), path);
    return found;
}

static void refuse_overwriting(const options *o)
{
    const char *const outputs[] = {o->json, o->junit, o->draft, o->save_baseline, o->save};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (!outputs[i])
            continue;
        bool taken = is_input(o, outputs[i]);
        for (size_t other = 0; other < i && inherited_stream(outputs[i]) < 0; other++)
            taken |= is_same_file(outputs[i], outputs[other]);
        if (taken)
            die("cannot write %s: the command also names it for something else", outputs[i]);
        if (is_code(outputs[i]))
            die("cannot write %s: it is code, which the port may load", outputs[i]);
    }
    if (has_contents(o->draft))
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

void refuse_unreadable_operations(const char *path)
{
    if (access(path, R_OK) != 0)
        die("cannot read %s: %s", path, strerror(errno));
    if (!has_suffix(path, ".py"))
        die("%s: the name of a file of operations must end in .py", path);
}

void refuse_mistakes_in(const options *o, bool has_ports)
{
    refuse_overwriting(o);
    for (int i = 0; has_ports && i < o->operand_count; i++)
        refuse_unknown_port(o->operands[i]);
    if (o->golden && (o->edition || o->select.quick))
        die("%s is about the golden set, and cannot go with --golden",
            o->edition ? "--edition" : "--quick");
    if (o->port.operations && o->edition)
        die("--edition is about the golden set, and cannot go with --operations");
    if (o->port.operations)
        refuse_unreadable_operations(o->port.operations);
    const char *name;
    json_t *python;
    json_object_foreach (o->port.pythons, name, python) {
        struct stat status;
        if (has_ports && *name && !names_a_port(o, name))
            die("--python %s=... names none of the ports", name);
        if (strchr(text_of(python), '/') && stat(text_of(python), &status) == 0 &&
            S_ISDIR(status.st_mode))
            die("--python %s is a directory; name its interpreter, such as bin/python",
                text_of(python));
    }
}
