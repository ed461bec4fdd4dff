/* The overlap solver, against counting the uses of each byte. */
#include "core/overlap.h"
#include "harness/base/random.h"
#include "suites/support/support.h"

enum {
    MEMORY_BYTES = 4096
};

static _Alignas(8) char memory[MEMORY_BYTES];

static oc_view random_view(uint64_t *state)
{
    oc_view view;
    oc_view_scalar(&view, &oc_dtypes[OC_INT8 + random_next(state) % 4], NULL);
    int width = view.dtype->width;
    view.data = memory + MEMORY_BYTES / 2 + (ptrdiff_t)(random_next(state) % 16) * width;
    for (int rank = (int)(random_next(state) % 5); view.rank < rank; view.rank++) {
        int64_t length = 1 + (int64_t)(random_next(state) % 4),
                stride = (int64_t)(random_next(state) % 31) - 15;
        view.axes[view.rank] = (struct oc_axis){length, length > 1 ? stride * width : 0};
        view.count *= length;
    }
    return view;
}

/* Returns whether any byte is used twice. */
static bool mark(const oc_view *view, bool used[MEMORY_BYTES])
{
    bool twice = false;
    for (int64_t element = 0; element < view->count; element++) {
        int64_t offset = view->data - memory, rest = element;
        for (int axis = 0; axis < view->rank; rest /= view->axes[axis++].length)
            offset += rest % view->axes[axis].length * view->axes[axis].stride;
        twice |= used[offset];
        memset(used + offset, true, (size_t)view->dtype->width);
    }
    return twice;
}

START_TEST(answers_are_exact)
{
    uint64_t state = 1;
    int overlapping = 0, trials = 50000;
    for (int trial = 0; trial < trials; trial++) {
        oc_view a = random_view(&state), b = random_view(&state);
        bool in_a[MEMORY_BYTES] = {0}, in_b[MEMORY_BYTES] = {0}, shared = false;
        bool within = mark(&a, in_a);
        mark(&b, in_b);
        for (int i = 0; i < MEMORY_BYTES; i++)
            shared |= in_a[i] & in_b[i];
        if (oc_overlap_within(&a) != (within ? OC_OVERLAPPING : OC_DISJOINT) ||
            oc_overlap_between(&a, &b) != (shared ? OC_OVERLAPPING : OC_DISJOINT))
            ck_abort_msg("wrong in trial %d", trial);
        overlapping += shared;
    }
    ck_assert(overlapping > trials / 10 && overlapping < trials * 9 / 10);
}
END_TEST

START_TEST(huge_interleaved_views_are_settled)
{
    const int64_t n = INT64_C(1) << 20;
    oc_view even = {memory, &oc_dtypes[OC_INT8], n * n, 2, {{n, 4 * n + 2}, {n, 2}}}, other = even;
    other.data += 1;
    ck_assert_int_eq(oc_overlap_between(&even, &other), OC_DISJOINT);
    other.data += 1;
    ck_assert_int_eq(oc_overlap_between(&even, &other), OC_OVERLAPPING);
    oc_view transposed = {memory, &oc_dtypes[OC_INT8], n * n, 2, {{n, 1}, {n, n}}};
    ck_assert_int_eq(oc_overlap_within(&transposed), OC_DISJOINT);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("overlap", &tests);
    tcase_add_test(tests, answers_are_exact);
    tcase_add_test(tests, huge_interleaved_views_are_settled);
    return suite;
}
