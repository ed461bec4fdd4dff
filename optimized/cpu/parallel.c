#include "optimized/cpu/parallel.h"

#include <fenv.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* Cores do not get equal shares of the memory's bandwidth, so a large job is handed out in pieces.
 * On Zen 4 that gains about 10%. A smaller one keeps to the cores whose caches may hold it. */
enum {
    SHARES_IN_A_PIECE = 16, /* Of the least work for a thread, which makes about 2 MiB. */
    FEWEST_PIECES = 8,      /* For each thread. */
};

/* A child of fork() has OpenMP's record of its parent's threads, and would wait for them. Other
 * code may have started some, so a child uses threads only if it is told to, and none of ours are
 * lost. */
static bool is_forked, threads_are_lost;
static atomic_bool has_used_threads;

static void note_fork(void)
{
    is_forked = true;
    threads_are_lost = has_used_threads;
}

/* For a library that is loaded after the fork. The flag is PF_FORKNOEXEC. */
static bool was_forked_before(void)
{
    char text[256];
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *field = strrchr(text, ')');
    for (int skipped = 0; field && skipped < 7; skipped++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & 0x40;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    is_forked = was_forked_before();
    threads_are_lost = pthread_atfork(NULL, NULL, note_fork) != 0;
}

static void run_part(int64_t count, oc_task_range *run, const void *work, int64_t part,
                     int64_t parts)
{
    int64_t share = count / parts, extra = count % parts;
    int64_t begin = part * share + oc_min(part, extra);
    run(work, begin, begin + share + (part < extra));
}

static void run_on_threads(const oc_context *context, int wanted, int64_t traffic, int64_t count,
                           oc_task_range *run, const void *work)
{
    if (!has_used_threads)
        has_used_threads = true;
    int64_t pieces = oc_min(count, traffic / (context->bytes_per_thread * SHARES_IN_A_PIECE));
    bool in_pieces = traffic > context->streaming_threshold && pieces >= FEWEST_PIECES * wanted;
    _Atomic int64_t next = 0;
#pragma omp parallel num_threads(wanted)
    {
        if (in_pieces) {
            for (int64_t piece; (piece = next++) < pieces;)
                run_part(count, run, work, piece, pieces);
        } else {
            /* OpenMP may grant fewer threads than were asked for. */
            run_part(count, run, work, omp_get_thread_num(), omp_get_num_threads());
        }
        oc_rows_of(context)->fence();
    }
}
#endif

/* As many as `traffic` bytes in `count` tasks are worth, and at least one. */
static int count_threads(const oc_context *context, int64_t traffic, int64_t count)
{
#ifdef _OPENMP
    int allowed = threads_are_lost   ? 1
                  : context->threads ? context->threads
                  : is_forked        ? 1
                                     : omp_get_max_threads();
#else
    int allowed = 1;
#endif
    return (int)oc_max(1, oc_min(oc_min(count, traffic / context->bytes_per_thread), allowed));
}

void oc_parallel(const oc_context *context, int64_t traffic, int64_t count, oc_task_range *run,
                 const void *work)
{
#ifdef _OPENMP
    int wanted = count_threads(context, traffic, count);
    if (wanted > 1) {
        run_on_threads(context, wanted, traffic, count, run, work);
        return;
    }
#else
    (void)traffic;
#endif
    run(work, 0, count);
    oc_rows_of(context)->fence();
}

typedef struct {
    oc_task_range *run;
    const void *work;
} tasks;

static void run_in_default_mode(const void *work, int64_t begin, int64_t end)
{
    const tasks *inner = work;
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    inner->run(inner->work, begin, end);
    fesetenv(&saved);
}

void oc_parallel_rounding(const oc_context *context, int64_t traffic, int64_t count,
                          oc_task_range *run, const void *work)
{
    oc_parallel(context, traffic, count, run_in_default_mode, &(tasks){run, work});
}

oc_status oc_shares_allocate(oc_context *context, oc_shares *shares, int64_t bytes)
{
    shares->threads = count_threads(context, shares->traffic, shares->count);
    shares->lines = oc_divide_up(bytes, OC_LINE_BYTES);
    size_t each = (size_t)shares->threads * OC_LINE_BYTES;
    shares->memory = bytes ? oc_host_allocate(context, shares->lines + 1, each) : NULL;
    return bytes && !shares->memory ? OC_ERROR_MEMORY : OC_OK;
}

static void run_shares(const void *work, int64_t begin, int64_t end)
{
    const oc_shares *s = work;
    char *scratch = s->memory;
    if (scratch)
        scratch += -(uintptr_t)scratch % OC_LINE_BYTES + (size_t)(begin * s->lines) * OC_LINE_BYTES;
    int64_t share = oc_divide_up(s->count, s->threads);
    for (int64_t task = begin * share; task < oc_min(end * share, s->count); task++)
        s->run(s->work, task, scratch);
}

void oc_shares_run(const oc_context *context, oc_shares *shares)
{
    (shares->rounds ? oc_parallel_rounding : oc_parallel)(context, shares->traffic, shares->threads,
                                                          run_shares, shares);
    free(shares->memory);
}
