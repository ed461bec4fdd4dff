/* Progress on standard error: a bar on a terminal, and elsewhere a line every half minute. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    atomic_size_t done, failed; /* For any thread to update, */
    atomic_size_t repeated;     /* as is the number of runs that confirm failures. */
    size_t total;               /* 0 if it is not known. */
    char of_total[32];
    const char *unit;
    pthread_t printer; /* A thread of its own, so that a slow call does not silence it. */
    sem_t stop;
} progress;

void progress_start(progress *p, size_t total, const char *unit);
void progress_stop(progress *p);

/* Other output goes between these two. */
void progress_hide(void);
void progress_show(void);

#endif
