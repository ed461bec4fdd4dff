#include "optimized/cpu/parallel.h"

#include <fenv.h>

#ifdef _OPENMP
#include <omp.h>
#endif

static void run_share(const oc_context *context, int64_t count, oc_task_range *run,
                      const void *work, int thread, int threads)
{
    int64_t share = count / threads, extra = count % threads;
    int64_t begin = thread * share + oc_min(thread, extra);
    run(work, begin, begin + share + (thread < extra));
    oc_rows_of(context)->fence();
}

int oc_count_threads(const oc_context *context, int64_t traffic, int64_t count)
{
#ifdef _OPENMP
    int allowed = context->threads ? context->threads : omp_get_max_threads();
#else
    int allowed = 1;
#endif
    return (int)oc_max(1, oc_min(oc_min(count, traffic / context->bytes_per_thread), allowed));
}

void oc_parallel(const oc_context *context, int64_t traffic, int64_t count, oc_task_range *run,
                 const void *work)
{
    int wanted = oc_count_threads(context, traffic, count);
    if (wanted == 1) {
        run_share(context, count, run, work, 0, 1);
        return;
    }
#ifdef _OPENMP
    /* OpenMP may grant fewer than were asked for. */
#pragma omp parallel num_threads(wanted)
    run_share(context, count, run, work, omp_get_thread_num(), omp_get_num_threads());
#endif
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
