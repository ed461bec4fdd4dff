#include "harness/base/cleanup.h"

#include "harness/base/base.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Global, because a signal handler can reach nothing else. */
static volatile struct {
    pid_t group;
    const char *path;
} duties[64];

static void clean_up(void)
{
    for (size_t i = 0; i < COUNT_OF(duties); i++) {
        if (duties[i].group)
            kill(-duties[i].group, SIGKILL);
        if (duties[i].path)
            unlink(duties[i].path);
    }
}

static void on_signal(int number)
{
    clean_up();
    signal(number, SIG_DFL);
    raise(number);
}

void cleanup_install(void)
{
    const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], on_signal) == SIG_IGN && endings[i] == SIGHUP)
            signal(SIGHUP, SIG_IGN); /* nohup */
    signal(SIGXFSZ, SIG_IGN);        /* The write fails instead, and is reported. */
    atexit(clean_up);
    at_quick_exit(clean_up);
}

static int take_on(pid_t group, const char *path)
{
    for (int i = 0; i < (int)COUNT_OF(duties); i++) {
        if (!duties[i].group && !duties[i].path) {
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
}
