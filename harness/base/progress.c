#include "harness/base/progress.h"

#include "harness/base/base.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* False if it is told to stop first. */
static bool pause_for(progress *p, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + milliseconds % 1000 * 1000000;
    until.tv_sec += milliseconds / 1000 + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    while (sem_clockwait(&p->stop, CLOCK_MONOTONIC, &until) != 0)
        if (errno != EINTR)
            return true;
    return false;
}

static void print_counts(const progress *p)
{
    fprintf(stderr, ", %zu failed", (size_t)p->failed);
    if (p->repeated > 0)
        fprintf(stderr, ", %zu run again to confirm", (size_t)p->repeated);
}

static void *draw_bars(void *argument)
{
    static const char full[] = "####################";
    const size_t width = sizeof full - 1;
    progress *p = argument;
    do {
        flockfile(stderr);
        fprintf(stderr, "\r[%-*.*s] %zu%s %s", (int)width,
                (int)(p->total ? p->done * width / p->total : 0), full, (size_t)p->done,
                p->of_total, p->unit);
        print_counts(p);
        fputs("\033[K", stderr);
        funlockfile(stderr);
    } while (pause_for(p, 100));
    fputs("\r\033[K", stderr);
    return NULL;
}

static void *print_lines(void *argument)
{
    progress *p = argument;
    for (double start = now(); pause_for(p, 30000);) {
        fprintf(stderr, "opconform: %zu%s %s after %.0f s", (size_t)p->done, p->of_total, p->unit,
                now() - start);
        print_counts(p);
        fputc('\n', stderr);
    }
    return NULL;
}

void progress_start(progress *p, size_t total, const char *unit)
{
    *p = (progress){.total = total, .unit = unit};
    if (total > 0)
        snprintf(p->of_total, sizeof p->of_total, " of %zu", total);
    sem_init(&p->stop, false, 0);
    int error =
        pthread_create(&p->printer, NULL, isatty(STDERR_FILENO) ? draw_bars : print_lines, p);
    if (error != 0)
        die("cannot start a thread: %s", strerror(error));
}

void progress_hide(void)
{
    flockfile(stderr);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void progress_show(void)
{
    fflush(stdout);
    funlockfile(stderr);
}

void progress_stop(progress *p)
{
    sem_post(&p->stop);
    pthread_join(p->printer, NULL);
    sem_destroy(&p->stop);
}
