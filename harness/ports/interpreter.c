#include "harness/ports/interpreter.h"

#include "harness/base/json.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_packages(const char *python, const char *package)
{
    const char *script = "import importlib.util as u, sys\n"
                         "sys.exit(not all(map(u.find_spec, sys.argv[1:])))";
    const char *command[] = {python, "-c", script, "numpy", package, NULL};
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_RDWR, 0);
    pid_t child;
    int status = -1;
    if (posix_spawn(&child, python, &quiet, NULL, (char *const *)command, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&quiet);
    return status == 0;
}

static char *first_on_path(const char *package)
{
    for (const char *rest = getenv("PATH"); rest; rest = strchr(rest, ':')) {
        rest += *rest == ':';
        char *python = format("%.*s/python3", (int)strcspn(rest, ":"), rest);
        if (has_packages(python, package))
            return python;
        free(python);
    }
    return NULL;
}

const char *default_interpreter(const char *package)
{
    static json_t *chosen; /* package: interpreter */
    if (json_object_get(chosen, package))
        return text_at(chosen, package);

    const char *own = getenv("OPCONFORM_PYTHON");
    AUTO_FREE char *python = own && *own ? format("%s", own) : first_on_path(package);
    if (!python)
        return NULL;
    note("the interpreter is %s; --python names another", python);
    chosen = chosen ? chosen : json_object();
    json_object_set_new_nocheck(chosen, package, json_string_nocheck(python));
    return text_at(chosen, package);
}
