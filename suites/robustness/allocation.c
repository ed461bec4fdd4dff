/* Each allocation fails in turn. The linker sends the library's malloc and free here. */
#include "suites/robustness/scenario.h"
#include "suites/support/support.h"

void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);

/* Counted only while `watching`, because Check's own archive is wrapped too. */
static bool watching;
static _Atomic int until_failure, live;

static bool may_allocate(void)
{
    if (!watching)
        return true;
    bool allowed = until_failure-- != 0;
    live += allowed;
    return allowed;
}

void *__wrap_malloc(size_t bytes)
{
    return may_allocate() ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void __wrap_free(void *memory)
{
    live -= watching && memory;
    __real_free(memory);
}

/* Returns how many allocations the call makes. */
static int fail_each_allocation(oc_context *context, uint64_t seed)
{
    scenario untouched, s;
    scenario_make(&untouched, seed);
    scenario_make(&s, seed);
    int allowed = 0;
    for (;; allowed++) {
        until_failure = allowed;
        watching = true;
        oc_status status = scenario_run(&s, context);
        watching = false;
        ck_assert_msg(live == 0, "seed %d leaks", (int)seed);
        if (until_failure >= 0) {
            ASSERT_OK(context, status);
            break;
        }
        ck_assert_int_eq(status, OC_ERROR_MEMORY);
        ck_assert_ptr_nonnull(strstr(oc_context_error(context), "cannot allocate"));
        s.is_loose = false; /* To the bit. */
        ck_assert_msg(scenario_equal(&s, &untouched), "seed %d wrote before it failed", (int)seed);
    }
    scenario_release(&untouched);
    scenario_release(&s);
    return allowed;
}

START_TEST(a_call_fails_cleanly)
{
    oc_context *context = context_for(_i);
    int failures = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        scenario_tune(context, seed % 16 ? 1 : 2, seed);
        failures += fail_each_allocation(context, seed);
    }
    ck_assert_int_gt(failures, 100);
    oc_context_destroy(context);
}
END_TEST

/* The output overlaps both x and y, so the first copy exists when the second fails. */
START_TEST(a_later_allocation_fails_cleanly)
{
    oc_context *context = context_for(_i);
    float data[] = {1, 2, 3, 4};
    const DLTensor *mask = TENSOR(((bool[]){true, false}), BOOL, 2);
    until_failure = 1;
    watching = true;
    oc_status status =
        oc_where(context, mask, TENSOR(data, FLOAT32, 2), oc_tensor(TENSOR(data + 2, FLOAT32, 2)),
                 TENSOR(data + 1, FLOAT32, 2));
    watching = false;
    ck_assert_int_eq(status, OC_ERROR_MEMORY);
    ck_assert(live == 0 && data[1] == 2 && data[2] == 3);
    oc_context_destroy(context);
}
END_TEST

START_TEST(creating_a_context_fails_cleanly)
{
    oc_context *context = (oc_context *)&context;
    until_failure = 0;
    watching = true;
    oc_status status = oc_context_create(oc_backend_cpu(), &context);
    watching = false;
    ck_assert_int_eq(status, OC_ERROR_MEMORY);
    ck_assert_ptr_null(context);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("allocation", &tests);
    tcase_add_loop_test(tests, a_call_fails_cleanly, 0, backend_count());
    tcase_add_loop_test(tests, a_later_allocation_fails_cleanly, 0, backend_count());
    tcase_add_test(tests, creating_a_context_fails_cleanly);
    return suite;
}
