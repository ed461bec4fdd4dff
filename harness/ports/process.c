#include "harness/ports/process.h"

#include "harness/base/cleanup.h"
#include "harness/worker/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_REPLY = 1 << 16,
    POLL_MILLISECONDS = 100,
};

/* Seconds for a worker to clean up when it is asked to, and when it is interrupted in a call. Each
 * is longer than ports/opconform_worker/supervisor.py waits for its child. */
static const double cleanup_time = 6, interrupted_time = 2.5;
static const double reaping_time = 1;

/* Moves a descriptor above those that the worker will be given. */
static int out_of_the_way(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, ARENA_DESCRIPTOR + 1);
}

int process_start(process *p, char *const command[], char *const environment[],
                  int arena_descriptor, bool verbose)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* So that we can wait for the helpers that it leaves. */
    int channel[2], errors[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0 ||
        pipe2(errors, O_CLOEXEC) != 0)
        die("cannot connect to a worker: %s", strerror(errno));
    int far_end = out_of_the_way(channel[1]), memory = out_of_the_way(arena_descriptor);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (verbose)
        posix_spawn_file_actions_adddup2(&actions, errors[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, far_end, CHANNEL_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(&actions, memory, ARENA_DESCRIPTOR);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    *p = (process){.channel = channel[0], .errors = errors[0], .verbose = verbose};
    int error = posix_spawnp(&p->pid, command[0], &actions, &attributes, command, environment);
    if (error == 0) {
        p->ticket = cleanup_process_group(p->pid);
        fcntl(p->errors, F_SETFL, O_NONBLOCK);
    } else {
        close(p->channel);
        close(p->errors);
        p->pid = 0;
    }

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(far_end);
    close(memory);
    close(channel[1]);
    close(errors[1]);
    return error;
}

/* False at the end of the stream, or if there is nothing to read for now. */
static bool collect_errors(process *p)
{
    char bytes[sizeof p->log - 1];
    ssize_t got = read(p->errors, bytes, sizeof bytes);
    if (got <= 0)
        return false;
    if (p->verbose)
        fwrite(bytes, 1, (size_t)got, stderr);
    size_t kept = (size_t)smaller((int64_t)p->log_size, (int64_t)sizeof bytes - got);
    memmove(p->log, p->log + p->log_size - kept, kept);
    memcpy(p->log + kept, bytes, (size_t)got);
    p->log_size = kept + (size_t)got;
    p->log[p->log_size] = '\0';
    return true;
}

/* A pipe holds 64 KiB, so this is bounded even if the worker keeps on writing. */
static void drain_errors(process *p)
{
    for (int reads = 0; reads < 64 && collect_errors(p);)
        reads++;
}

static bool has_exited(const process *p)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)p->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void signal_groups(const process *p, int number)
{
    kill(-p->pid, number);
    if (p->child)
        kill(-p->child, number);
}

/* A helper that has been killed may still hold a lock that the next worker needs. */
static void reap_group(pid_t leader)
{
    pid_t ended;
    double deadline = now() + reaping_time;
    while (leader && (ended = waitpid(-leader, NULL, WNOHANG)) >= 0 && now() < deadline)
        if (ended == 0)
            usleep(200);
}

/* Gives it `grace` seconds to exit by itself. Returns the wait status. */
static int finish(process *p, double grace)
{
    int status = 0;
    close(p->channel);
    signal_groups(p, SIGCONT);
    for (double deadline = now() + grace; !has_exited(p) && now() < deadline; usleep(200))
        drain_errors(p);
    signal_groups(p, SIGKILL);
    kill(p->pid, SIGKILL);
    waitpid(p->pid, &status, 0);
    reap_group(p->pid);
    reap_group(p->child);
    cleanup_cancel(p->ticket);
    drain_errors(p);
    close(p->errors);
    p->pid = p->child = 0;
    return status;
}

void process_stop(process *p)
{
    if (p->pid)
        finish(p, cleanup_time);
}

void process_pause(const process *p)
{
    if (p->pid)
        signal_groups(p, SIGSTOP);
}

static void send_request(process *p, const json_t *request)
{
    AUTO_FREE char *text = json_dumps(request, JSON_COMPACT);
    if (!text)
        die("out of memory");
    size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    signal_groups(p, SIGCONT);
    /* If this fails the worker is gone, which the wait for its reply will show. */
    send(p->channel, text, size, MSG_NOSIGNAL);
}

static json_t *ending(const process *p, const char *status, json_t *message)
{
    return json_pack("{s:s, s:o, s:o*}", "status", status, "message", message, "stderr",
                     p->log_size ? safe_string(p->log) : NULL);
}

static json_t *crash(const process *p, int status)
{
    return ending(p, "crash",
                  WIFSIGNALED(status)
                      ? formatted("the port was killed by signal %d (%s)", WTERMSIG(status),
                                  strsignal(WTERMSIG(status)))
                      : formatted("the port exited with status %d", WEXITSTATUS(status)));
}

static json_t *parse_reply(process *p, const char *text, size_t size)
{
    /* News of a death may follow hard on a reply, and then it is the answer. */
    const char *newline = memrchr(text, '\n', size - 1), *line = newline ? newline + 1 : text;
    json_t *reply = json_loadb(line, size - (size_t)(line - text), 0, NULL);
    if (json_object_get(reply, "wait_status")) {
        /* A worker that forks reports its child's death, and carries on. */
        int status = (int)integer_at(reply, "wait_status");
        json_decref(reply);
        p->child = 0;
        drain_errors(p);
        return crash(p, status);
    }
    if (*text_at(reply, "status"))
        return reply;
    json_decref(reply);
    finish(p, 0);
    return ending(p, "crash", json_string("the port wrote to the worker's own channel"));
}

json_t *process_ask(process *p, const json_t *request, double timeout)
{
    drain_errors(p);
    p->log_size = 0;
    send_request(p, request);

    char text[LONGEST_REPLY];
    size_t size = 0;
    struct pollfd sources[] = {{p->channel, POLLIN, 0}, {p->errors, POLLIN, 0}};
    for (double deadline = now() + timeout; now() < deadline && !interruption();) {
        poll(sources, COUNT_OF(sources), POLL_MILLISECONDS);
        if (sources[1].revents && !collect_errors(p))
            sources[1].fd = -1;
        /* The channel may stay open in a process that the port started. */
        if (!sources[0].revents && !has_exited(p))
            continue;
        ssize_t got = recv(p->channel, text + size, sizeof text - size, MSG_DONTWAIT);
        if (got <= 0)
            return crash(p, finish(p, cleanup_time));
        size += (size_t)got;
        if (text[size - 1] == '\n' || size == sizeof text)
            return parse_reply(p, text, size);
    }
    drain_errors(p);
    json_t *reply =
        interruption()
            ? ending(p, "stopped", json_string("the command was interrupted"))
            : ending(p, "timeout", formatted("the port did not answer within %g s", timeout));
    kill(p->pid, SIGINT);
    finish(p, interrupted_time);
    return reply;
}
