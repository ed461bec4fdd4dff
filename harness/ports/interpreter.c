#include "harness/ports/interpreter.h"

#include "harness/base/json.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_suitable(const char *python, const char *least_minor_version, const char *package)
{
    const char *script = "import importlib.util as u, sys\n"
                         "sys.exit(sys.version_info[1] < int(sys.argv[1]) or\n"
                         "         not all(map(u.find_spec, sys.argv[2:])))";
    const char *command[] = {python, "-c", script, least_minor_version, "numpy", package, NULL};
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_RDWR, 0);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, python, &quiet, NULL, (char *const *)command, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&quiet);
    return status == 0;
}

static char *choose(const char *least_minor_version, const char *package)
{
    const char *own = getenv("OPCONFORM_PYTHON");
    if (own && *own)
        return format("%s", own);
    for (const char *rest = getenv("PATH"); rest; rest = strchr(rest, ':')) {
        rest += *rest == ':';
        char *python = format("%.*s/python3", (int)strcspn(rest, ":"), rest);
        if (is_suitable(python, least_minor_version, package))
            return python;
        free(python);
    }
    return NULL;
}

char *generator_interpreter(void)
{
    const char *own = getenv("OPCONFORM_PYTHON");
    return own && *own && !is_suitable(own, "10", NULL) ? NULL : choose("10", NULL);
}

const char *default_interpreter(const char *package)
{
    static json_t *chosen; /* package: interpreter */
    if (json_object_get(chosen, package))
        return text_at(chosen, package);

    AUTO_FREE char *python = choose("0", package);
    if (!python)
        return NULL;
    note("the interpreter is %s; --python names another", python);
    chosen = chosen ? chosen : json_object();
    json_object_set_new_nocheck(chosen, package, json_string_nocheck(python));
    return text_at(chosen, package);
}
