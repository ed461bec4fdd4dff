#include "optimized/cpu/parallel.h"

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

void oc_parallel(const oc_context *context, int64_t traffic, int64_t count, oc_task_range *run,
                 const void *work)
{
#ifdef _OPENMP
    int allowed = context->threads ? context->threads : omp_get_max_threads();
    int wanted = (int)oc_min(oc_min(count, traffic / context->bytes_per_thread), allowed);
    if (wanted > 1) {
        /* OpenMP may grant fewer than were asked for. */
#pragma omp parallel num_threads(wanted)
        run_share(context, count, run, work, omp_get_thread_num(), omp_get_num_threads());
        return;
    }
#else
    (void)traffic;
#endif
    run_share(context, count, run, work, 0, 1);
}
