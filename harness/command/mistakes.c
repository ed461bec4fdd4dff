#include "harness/command/mistakes.h"

#include "harness/base/files.h"
#include "harness/base/output.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool is_case_file_in(const char *golden, const char *path)
{
    bool found = false;
    char **files = case_file_paths(golden);
    for (char **file = files; *file; file++) {
        found |= is_same_file(*file, path);
        free(*file);
    }
    free(files);
    return found;
}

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
    bool found = is_same_file(o->expect, path) || is_case_file_in(o->golden, path);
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

void remove_stale_results(int argc, char **argv)
{
    static const struct option sought[] = {{"json", required_argument, NULL, 'j'},
                                           {"junit", required_argument, NULL, 'x'},
                                           {"help", no_argument, NULL, 'h'},
                                           {"usage", no_argument, NULL, 'h'},
                                           {0}};
    const char *json = NULL, *junit = NULL;
    bool will_run = true;
    opterr = 0;
    for (int key; (key = getopt_long(argc, argv, "-", sought, NULL)) != -1;) {
        json = key == 'j' ? optarg : json;
        junit = key == 'x' ? optarg : junit;
        will_run &= key != 'h' && !(key == '?' && optopt == '?');
    }
    if (will_run) {
        output_remove_stale(json, "\n \"opconform\": \"");
        output_remove_stale(junit, "\n<testsuites>\n <testsuite name=");
    }
}

static bool names_a_port(const options *o, const char *name)
{
    size_t length = strlen(name);
    for (int i = 0; i < o->operand_count; i++)
        if (strncmp(o->operands[i], name, length) == 0 && strchr(":", o->operands[i][length]))
            return true;
    return false;
}

void refuse_mistakes_in(const options *o)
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
