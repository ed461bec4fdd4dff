#include "harness/bench/cores.h"

#include "harness/base/base.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

static const double longest_gap = 2e-4, enough_seconds = 1e-3, most_seconds = 0.25;

typedef struct {
    int cores;
    double deadline;
    atomic_int arrivals; /* At a barrier, which they all pass again and again. */
    atomic_bool done;
} watch;

static void *spin(void *argument)
{
    watch *w = argument;
    double last = now(), since = last;
    for (int awaited = w->cores; !w->done; awaited += w->cores) {
        w->arrivals++;
        while (w->arrivals < awaited && !w->done && now() < w->deadline)
            continue;
        double time = now();
        since = time - last > longest_gap ? time : since;
        if (time - since > enough_seconds || time > w->deadline)
            w->done = true;
        last = time;
    }
    return NULL;
}

void wait_for_cores(void)
{
    cpu_set_t allowed, one;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    watch w = {.cores = CPU_COUNT(&allowed), .deadline = now() + most_seconds};
    pthread_t *threads = allocate((size_t)w.cores, sizeof *threads);
    int started = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setaffinity_np(&attributes, sizeof one, &one);
        started += pthread_create(&threads[started], &attributes, spin, &w) == 0;
        pthread_attr_destroy(&attributes);
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
}
