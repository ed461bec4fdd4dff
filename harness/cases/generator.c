#include "harness/cases/generator.h"

#include "harness/base/cleanup.h"
#include "harness/base/paths.h"
#include "harness/ports/interpreter.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct generator {
    char *python;
    pid_t pid;
    int ticket;
    json_t *operations; /* The answer to the request of that name. */
    FILE *channel;      /* Only reading is buffered. */
    bool may_fail;
};

static generator *launch(operations_file file, bool may_fail)
{
    /* Our path takes the place of the current directory, where a user's file might hide a module.
     * OpenBLAS would start threads that nothing uses. SIGINT waits until it can end Python quietly.
     */
    static const char script[] = "import os, signal, sys; sys.path[0] = sys.argv[1]\n"
                                 "signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
                                 "signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])\n"
                                 "os.environ['OPENBLAS_NUM_THREADS'] = '1'\n"
                                 "from golden.generator import main; main(*sys.argv[2:])";
    generator g = {.python = file.python ? format("%s", file.python) : generator_interpreter()};
    if (!g.python)
        return NULL;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        die("cannot connect to the generator: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawnattr_t apart; /* From the terminal's signals, which the command handles. */
    posix_spawnattr_init(&apart);
    posix_spawnattr_setflags(&apart, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    posix_spawnattr_setsigmask(&apart, &held);
    AUTO_FREE char *source = path_of_source("");
    const char *command[] = {g.python, "-B", "-c", script, source, file.path, NULL};
    int error = posix_spawnp(&g.pid, g.python, &actions, &apart, (char *const *)command, environ);
    if (error != 0)
        die("cannot run %s: %s", g.python, strerror(error));
    posix_spawnattr_destroy(&apart);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    g.ticket = cleanup_process_group(g.pid);
    g.channel = fdopen(ends[0], "r");
    g.may_fail = may_fail;
    if (file.path) {
        packet m = generator_ask(&g, "operations", json_object(), NULL);
        g.operations = json_incref(json_object_get(m.json, "operations"));
        packet_release(&m);
    }
    return memcpy(allocate(1, sizeof g), &g, sizeof g);
}

generator *generator_try_start(void)
{
    return launch((operations_file){0}, false);
}

generator *generator_start_optional(operations_file file)
{
    return launch(file, true);
}

generator *generator_start(const char *purpose, operations_file file)
{
    generator *g = launch(file, false);
    if (!g)
        die("%s needs Python 3.10 or later with NumPy: put it on PATH as python3, or name it in "
            "OPCONFORM_PYTHON",
            purpose);
    return g;
}

declaration *generator_declarations(const generator *g)
{
    declaration *list = NULL;
    FOR_EACH (each, g->operations) {
        declaration *d = declarations_add(&list, each);
        if (!d)
            die("a generated declaration is malformed");
        d->is_users = true;
    }
    return list;
}

void generator_stop(generator *g)
{
    fclose(g->channel);
    kill(-g->pid, SIGKILL); /* A user's file may have started what never ends. */
    cleanup_cancel(g->ticket);
    waitpid(g->pid, NULL, 0);
    json_decref(g->operations);
    free(g->python);
    free(g);
}

/* If this fails the generator is gone, which the wait for its packet will show. */
static void send_all(const generator *g, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(fileno(g->channel), bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        bytes += larger(0, sent);
        size -= (size_t)larger(0, sent);
    }
}

static packet receive(const generator *g)
{
    AUTO_FREE char *line = NULL;
    packet m = {0};
    if (getline(&line, &(size_t){0}, g->channel) > 0)
        m.json = json_loads(line, 0, NULL);
    bool is_whole = m.json;
    FOR_EACH (bytes, json_object_get(m.json, "pools")) {
        size_t width = (size_t)1 << bytes_index, count = (size_t)json_integer_value(bytes) / width;
        m.patterns.by_width[width] = (struct pool){allocate(count, width), (int64_t)count};
        is_whole &= fread(m.patterns.by_width[width].data, width, count, g->channel) == count;
    }
    if (g->may_fail && (!is_whole || json_object_get(m.json, "error"))) {
        packet_release(&m);
        return (packet){0};
    }
    if (!is_whole)
        die("the generator failed under %s", g->python);
    if (json_object_get(m.json, "error"))
        die("%s", text_at(m.json, "error"));
    return m;
}

static packet exchange(const generator *g, json_t *json, const pools *patterns)
{
    int64_t sizes[4];
    for (int i = 0; i < 4; i++)
        sizes[i] = patterns->by_width[1 << i].count << i;
    json_object_set_new(json, "pools", integer_array(sizes, 4));
    AUTO_FREE char *text = json_dumps(json, JSON_COMPACT), *line = format("%s\n", text);
    json_decref(json);
    send_all(g, line, strlen(line));
    for (int i = 0; i < 4; i++)
        send_all(g, patterns->by_width[1 << i].data, (size_t)sizes[i]);
    return receive(g);
}

packet generator_ask(generator *g, const char *request, json_t *arguments, const pools *patterns)
{
    return exchange(g, json_pack("{s:s, s:o}", "request", request, "arguments", arguments),
                    patterns ? patterns : &(pools){0});
}

packet generator_answer(generator *g, json_t *answer)
{
    return exchange(g, answer, &(pools){0});
}

void packet_release(packet *m)
{
    json_decref(m->json);
    pools_release(&m->patterns);
}

void packet_get_call(const packet *m, const char *function, const json_t *json, test_call *c)
{
    problem p;
    if (!call_parse(c, function, json, &m->patterns, &p))
        die("a generated call of %s is malformed: %s", function, p.text);
}
