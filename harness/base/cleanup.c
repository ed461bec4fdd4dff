#include "harness/base/cleanup.h"

#include "harness/base/base.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKERS_MILLISECONDS = 3000, /* For a worker to clean up. */
    DEFERRED_SECONDS = 20,
};

/* Global, because a signal handler can reach nothing else. */
static struct {
    atomic_bool taken;
    _Atomic pid_t group;
    const char *_Atomic path;
} duties[512];

static atomic_int waiting_signal;

static void signal_groups(int number)
{
    for (size_t i = 0; i < COUNT_OF(duties); i++) {
        pid_t group = duties[i].group;
        if (group)
            kill(-group, number);
    }
}

/* A signal handler may call this, and so it does without readdir(). */
static void remove_path(const char *path)
{
    if (!path || unlink(path) == 0)
        return;
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[4096];
    /* NOLINTNEXTLINE(bugprone-signal-handler): it is a bare system call. */
    for (ssize_t size; (size = getdents64(directory, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen)
            unlinkat(directory, entries + at + offsetof(struct dirent64, d_name), 0);
    close(directory);
    rmdir(path);
}

static void clean_up(void)
{
    signal_groups(SIGINT);
    signal_groups(SIGCONT);
    int waited = 0;
    for (size_t i = 0; i < COUNT_OF(duties); i++) {
        pid_t leader = duties[i].group;
        const char *path = duties[i].path;
        while (leader && waitpid(leader, NULL, WNOHANG) == 0 && waited++ < WORKERS_MILLISECONDS)
            poll(NULL, 0, 1);
        remove_path(path);
    }
    signal_groups(SIGKILL);
}

static void end_by(int number)
{
    clean_up();
    number = waiting_signal ? waiting_signal : number;
    signal(number, SIG_DFL);
    raise(number);
}

static void defer(int number)
{
    if (atomic_compare_exchange_strong(&waiting_signal, &(int){0}, number))
        alarm(DEFERRED_SECONDS);
}

static void on_interruption(void (*handler)(int))
{
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
    if (signal(SIGHUP, handler) == SIG_IGN)
        signal(SIGHUP, SIG_IGN); /* nohup */
}

void cleanup_install(void)
{
    signal(SIGCHLD, SIG_DFL); /* If the caller has it ignored, no worker could be waited for. */
    on_interruption(end_by);
    signal(SIGQUIT, end_by);
    signal(SIGPIPE, end_by);
    signal(SIGALRM, end_by);
    signal(SIGXFSZ, SIG_IGN); /* The write fails instead, and is reported. */
    atexit(clean_up);
    at_quick_exit(clean_up);
}

void interruptions_defer(void)
{
    on_interruption(defer);
}

int interruption(void)
{
    return waiting_signal;
}

void interruptions_deliver(void)
{
    if (waiting_signal)
        end_by(waiting_signal);
}

static int take_on(pid_t group, const char *path)
{
    for (int i = 0; i < (int)COUNT_OF(duties); i++) {
        if (!atomic_exchange(&duties[i].taken, true)) {
            duties[i].group = group;
            duties[i].path = path;
            return i;
        }
    }
    die("more than %zu workers and files are open at once", COUNT_OF(duties));
}

int cleanup_process_group(pid_t leader)
{
    return take_on(leader, NULL);
}

int cleanup_file(const char *path)
{
    return take_on(0, path);
}

void cleanup_cancel(int ticket)
{
    duties[ticket].group = 0;
    duties[ticket].path = NULL;
    duties[ticket].taken = false;
}

void cleanup_now(int ticket)
{
    remove_path(duties[ticket].path);
    cleanup_cancel(ticket);
}
