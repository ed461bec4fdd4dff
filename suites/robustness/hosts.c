/* The library in the conditions that a host program may set up. Every operand touches a guard page.
 */
#include "suites/robustness/scenario.h"
#include "suites/support/support.h"

#include <fenv.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum {
    CALLERS = 4,
    FLUSH_TO_ZERO = 1 << 15,
    DENORMALS_ARE_ZERO = 1 << 6,
};

typedef struct {
    int backend, threads, calls;
    uint64_t first_seed;
    oc_status (*run)(scenario *s, oc_context *context);
    int64_t wrong_seed; /* -1 if all agree. */
} batch;

static void *compare_with_reference(void *argument)
{
    batch *b = argument;
    oc_context *reference = context_for(0), *context = context_for(b->backend);
    b->wrong_seed = -1;
    for (int i = 0; i < b->calls && b->wrong_seed < 0; i++) {
        scenario expected, got;
        uint64_t seed = b->first_seed + (uint64_t)i;
        scenario_make(&expected, seed);
        scenario_make(&got, seed);
        scenario_tune(context, b->threads, seed);
        if (scenario_run(&expected, reference) != OC_OK || b->run(&got, context) != OC_OK ||
            !scenario_equal(&expected, &got))
            b->wrong_seed = (int64_t)seed;
        scenario_release(&expected);
        scenario_release(&got);
    }
    oc_context_destroy(reference);
    oc_context_destroy(context);
    return NULL;
}

static void assert_agreed(const batch *b)
{
    ck_assert_msg(b->wrong_seed < 0, "wrong with seed %lld", (long long)b->wrong_seed);
}

static void assert_agrees(batch b)
{
    compare_with_reference(&b);
    assert_agreed(&b);
}

START_TEST(stays_inside_its_operands)
{
    assert_agrees((batch){_i, 1, 4000, 0, scenario_run, 0});
    assert_agrees((batch){_i, 3, 1000, 10000, scenario_run, 0});
}
END_TEST

START_TEST(a_changed_byte_is_noticed)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        scenario a, b;
        scenario_make(&a, seed);
        scenario_make(&b, seed);
        ck_assert(scenario_equal(&a, &b));
        int x = a.signature->target;
        memset(a.operands[x].memory, 1, a.operands[x].bytes);
        memset(b.operands[x].memory, 2, b.operands[x].bytes);
        ck_assert(!scenario_equal(&a, &b));
        scenario_release(&a);
        scenario_release(&b);
    }
}
END_TEST

START_TEST(serves_several_threads_at_once)
{
    pthread_t threads[CALLERS];
    batch batches[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        batches[i] = (batch){_i, 1 + i % 2, 200, 20000 + 1000 * (uint64_t)i, scenario_run, 0};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compare_with_reference, &batches[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
        assert_agreed(&batches[i]);
    }
}
END_TEST

#ifdef _OPENMP
/* With one active level the library is granted a single thread; with two, a team of its own. */
START_TEST(works_inside_a_parallel_region)
{
    for (int levels = 1; levels <= 2; levels++) {
        batch batches[CALLERS];
        omp_set_max_active_levels(levels);
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < CALLERS; i++) {
            batches[i] = (batch){_i, 3, 100, 30000 + 1000 * (uint64_t)i, scenario_run, 0};
            compare_with_reference(&batches[i]);
        }
        for (int i = 0; i < CALLERS; i++)
            assert_agreed(&batches[i]);
    }
}
END_TEST

/* As a data loader's worker is. A child that hangs runs into the test's time limit. */
static void assert_agrees_in_a_child(batch b)
{
    pid_t child = fork();
    if (child == 0) {
        compare_with_reference(&b);
        _exit(b.wrong_seed >= 0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

START_TEST(works_in_a_child_forked_after_a_threaded_call)
{
    batch b = {_i, 2, 100, 70000, scenario_run, 0};
    assert_agrees(b);
    assert_agrees_in_a_child(b);
    assert_agrees(b);
}
END_TEST

START_TEST(works_by_default_in_a_child_forked_after_the_host_used_threads)
{
    _Atomic int threads = 0;
#pragma omp parallel num_threads(2)
    threads++;
    ck_assert_int_eq(threads, 2);
    omp_set_num_threads(2);
    assert_agrees_in_a_child((batch){_i, 0, 100, 70000, scenario_run, 0});
}
END_TEST

START_TEST(makes_do_with_fewer_threads)
{
    int granted = 0;
#pragma omp teams num_teams(1) thread_limit(2)
#pragma omp parallel num_threads(1)
    {
#pragma omp parallel num_threads(7)
#pragma omp single
        granted = omp_get_num_threads();
        if (granted < 7)
            assert_agrees((batch){_i, 7, 400, 40000, scenario_run, 0});
    }
    ck_assert_int_lt(granted, 7);
}
END_TEST
#endif

#ifdef __x86_64__
/* Threads that OpenMP starts during the call inherit the mode. */
static oc_status run_flushing(scenario *s, oc_context *context)
{
    unsigned usual = _mm_getcsr(), flushing = usual | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO;
    _mm_setcsr(flushing);
    oc_status status = scenario_run(s, context);
    bool kept = ((_mm_getcsr() ^ flushing) & ~(unsigned)_MM_EXCEPT_MASK) == 0;
    _mm_setcsr(usual);
    return kept ? status : OC_ERROR_DEVICE;
}

START_TEST(ignores_and_keeps_flush_to_zero)
{
    assert_agrees((batch){_i, 2, 900, 50000, run_flushing, 0});
}
END_TEST
#endif

static oc_status run_rounding_up(scenario *s, oc_context *context)
{
    fesetround(FE_UPWARD);
    oc_status status = scenario_run(s, context);
    bool kept = fegetround() == FE_UPWARD;
    fesetround(FE_TONEAREST);
    return kept ? status : OC_ERROR_DEVICE;
}

START_TEST(keeps_the_rounding_mode)
{
    assert_agrees((batch){_i, 2, 300, 60000, run_rounding_up, 0});
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("hosts", &tests);
    tcase_add_test(tests, a_changed_byte_is_noticed);
    tcase_add_loop_test(tests, stays_inside_its_operands, 1, backend_count());
    tcase_add_loop_test(tests, serves_several_threads_at_once, 0, backend_count());
    tcase_add_loop_test(tests, keeps_the_rounding_mode, 0, backend_count());
#ifdef _OPENMP
    tcase_add_loop_test(tests, works_inside_a_parallel_region, 1, backend_count());
    tcase_add_loop_test(tests, works_in_a_child_forked_after_a_threaded_call, 1, backend_count());
    tcase_add_loop_test(tests, works_by_default_in_a_child_forked_after_the_host_used_threads, 1,
                        backend_count());
    tcase_add_loop_test(tests, makes_do_with_fewer_threads, 1, backend_count());
#endif
#ifdef __x86_64__
    tcase_add_loop_test(tests, ignores_and_keeps_flush_to_zero, 0, backend_count());
#endif
    return suite;
}
