#include "harness/ports/launch.h"

#include "harness/base/files.h"
#include "harness/base/paths.h"
#include "harness/ports/interpreter.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Takes a path, and gives it back if it exists. */
static char *existing(char *path)
{
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static char *adapter_of(const char *family)
{
    AUTO_FREE char *name = format("ports/adapters/%s_port.py", family);
    for (char *hyphen = name; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    return existing(path_of_source(name));
}

/* A backend with heavy dependencies has a worker of its own, named after its port. Else NULL. */
static char *own_worker_of(const char *family, const char *variant)
{
    char *names[] = {format("opconform-worker-%s-%s", family, variant),
                     format("opconform-worker-%s", family)};
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        path = path ? path : existing(path_of_program(names[i]));
        free(names[i]);
    }
    return path;
}

void refuse_unknown_port(const char *name)
{
    static const char *const built_in[] = {"reference", "cpu", "cuda", NULL};
    if (has_suffix(name, ".so") || has_suffix(name, ".py") || has_suffix(name, ".h5")) {
        if (access(name, R_OK) != 0)
            die("cannot read %s: %s", name, strerror(errno));
        return;
    }
    if (strchr(name, '/'))
        die("%s: a port's file name must end in .py, .so or .h5", name);
    AUTO_FREE char *family = format("%.*s", (int)strcspn(name, ":"), name);
    AUTO_FREE char *adapter = adapter_of(family), *worker = own_worker_of(family, "");
    if (!adapter && !worker && find_name(built_in, family) < 0)
        die("%s: there is no such port; `opconform check --help` lists them", name);
}

/* The top-level package that a Python port needs. */
static char *package_of(const char *name, const char *family, const char *variant)
{
    if (has_suffix(name, ".py"))
        return format("numpy");
    if (!equal(family, "array-api"))
        return format("%s", family);
    int length = (int)strcspn(variant, ".");
    return length ? format("%.*s", length, variant) : format("numpy");
}

static const char *python_of(const char *name, const char *family, const char *variant,
                             const port_settings *settings)
{
    const char *const keys[] = {name, family, ""};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (*text_at(settings->pythons, keys[i]))
            return text_at(settings->pythons, keys[i]);

    AUTO_FREE char *package = package_of(name, family, variant);
    const char *python = default_interpreter(package);
    if (!python)
        quit(settings->must_run ? EXIT_UNUSABLE : EXIT_CANNOT_RUN,
             "%s cannot run here: no python3 on PATH has the package %s; name an interpreter with "
             "--python",
             name, package);
    return python;
}

const char *python_of_port(const char *name, const port_settings *settings)
{
    size_t length = has_suffix(name, ".py") ? strlen(name) : strcspn(name, ":");
    AUTO_FREE char *family = format("%.*s", (int)length, name), *adapter = adapter_of(family);
    return adapter || has_suffix(name, ".py")
               ? python_of(name, family, name + length + (name[length] == ':'), settings)
               : NULL;
}

/* Ours, with what the worker must be told. */
static char **environment_for(const port_settings *settings)
{
    size_t inherited = 0, count = 0;
    while (environ[inherited])
        inherited++;
    char **variables = allocate(inherited + 4, sizeof *variables);
    for (size_t i = 0; i < inherited; i++)
        if (!has_prefix(environ[i], "OPCONFORM_WORKER="))
            variables[count++] = format("%s", environ[i]);
    variables[count++] = format("OPCONFORM_WORKER=%d", settings->worker);
    /* A thread that spins while it waits would starve the other workers. */
    if (settings->shares_cores && !getenv("OMP_WAIT_POLICY"))
        variables[count++] = format("OMP_WAIT_POLICY=passive");
    if (settings->heap_filler && !getenv("MALLOC_PERTURB_"))
        variables[count++] = format("MALLOC_PERTURB_=%d", settings->heap_filler);
    return variables;
}

launch_plan launch_plan_for(const char *name, const port_settings *settings)
{
    bool is_file = has_suffix(name, ".so") || has_suffix(name, ".py");
    size_t length = is_file ? strlen(name) : strcspn(name, ":");
    const char *variant = name + length + (name[length] == ':');
    AUTO_FREE char *family = format("%.*s", (int)length, name);
    AUTO_FREE char *file = is_file ? realpath(name, NULL) : adapter_of(family);
    if (is_file && !file)
        die("cannot read %s: %s", name, strerror(errno));

    launch_plan plan = {.open_request =
                            json_pack("{s:s, s:s, s:s, s:s, s:i, s:O}", "request", "open", "name",
                                      name, "port", file ? file : family, "variant", variant,
                                      "threads", settings->threads, "options", settings->options)};
    if (!plan.open_request)
        die("%s: a port's name must be UTF-8", name);
    if (is_file ? has_suffix(name, ".py") : file != NULL) {
        plan.command[0] = format("%s", python_of(name, family, variant, settings));
        plan.command[1] = path_of_source("ports/worker.py");
        plan.command[2] = format("%s", file);
        plan.command[3] = settings->operations ? resolve_path(settings->operations) : NULL;
    } else {
        char *own = is_file ? NULL : own_worker_of(family, variant);
        plan.command[0] = own ? own : path_of_program("opconform-worker");
    }
    plan.environment = environment_for(settings);
    return plan;
}

void launch_plan_release(launch_plan *plan)
{
    for (char **word = plan->command; *word; word++)
        free(*word);
    for (char **variable = plan->environment; variable && *variable; variable++)
        free(*variable);
    free(plan->environment);
    json_decref(plan->open_request);
}
