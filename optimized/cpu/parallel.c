#include "optimized/cpu/parallel.h"

#include <fenv.h>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

/* Cores do not get equal shares of the memory's bandwidth, so a large job is handed out in pieces.
 * On Zen 4 that gains about 10%. A smaller one keeps to the cores whose caches may hold it. */
enum {
    SHARES_IN_A_PIECE = 16, /* Of the least work for a thread, which makes about 2 MiB. */
    FEWEST_PIECES = 8,      /* For each thread. */
};

/* A child of fork() has OpenMP's record of its parent's threads, and would wait for them. */
static bool threads_are_lost;

static void lose_threads(void)
{
    threads_are_lost = true;
}

static void watch_for_forks(void)
{
    if (pthread_atfork(NULL, NULL, lose_threads) != 0)
        lose_threads();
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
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

int oc_count_threads(const oc_context *context, int64_t traffic, int64_t count)
{
#ifdef _OPENMP
    int allowed = threads_are_lost   ? 1
                  : context->threads ? context->threads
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
    int wanted = oc_count_threads(context, traffic, count);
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
