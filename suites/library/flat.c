/* The short cut past the full checks takes only calls that those would take as they stand. Every
 * backend shares it, so comparing backends could not show a mistake in it. */
#include "core/flat.h"
#include "core/arguments.h"
#include "core/overlap.h"
#include "harness/base/random.h"
#include "suites/support/support.h"

enum {
    TRIALS = 200000,
    RANK = 3,
};

typedef struct {
    DLTensor tensor;
    int64_t shape[RANK], strides[RANK];
} descriptor;

/* Row-major and like `model`, but for a rare twist. */
static void describe(descriptor *d, const DLTensor *model, uint64_t *state)
{
    d->tensor = *model;
    d->tensor.shape = d->shape;
    d->tensor.strides = random_below(state, 2) ? d->strides : NULL;
    d->tensor.ndim += random_below(state, 30) ? 0 : -1;
    d->tensor.dtype = random_below(state, 30) ? model->dtype : INT32;
    d->tensor.byte_offset = (uint64_t)(4 * random_below(state, 40) + !random_below(state, 30));
    for (int64_t axis = d->tensor.ndim - 1, dense = 1; axis >= 0; axis--) {
        d->shape[axis] = random_below(state, 30) ? model->shape[axis] : random_below(state, 4) - 1;
        d->strides[axis] = random_below(state, 30) ? dense : random_below(state, 5) - 2;
        dense *= d->shape[axis];
    }
}

static bool is_same_memory(const oc_view *flat, const oc_view *checked)
{
    oc_view dense = *checked;
    oc_view_make_dense(&dense, flat->data);
    return oc_view_identical(&dense, checked) && flat->dtype == checked->dtype &&
           flat->axes[0].length == checked->count;
}

static bool agrees(oc_context *c, const DLTensor *const tensors[2], const oc_view flat[2])
{
    oc_view out, in;
    return oc_check_input(c, "in", tensors[1], &in) == OC_OK &&
           oc_check_output(c, "out", tensors[0], &in, &out) == OC_OK &&
           (oc_view_identical(&in, &out) || oc_overlap_between(&in, &out) == OC_DISJOINT) &&
           is_same_memory(&flat[0], &out) && is_same_memory(&flat[1], &in);
}

START_TEST(what_is_flattened_passes_the_full_checks)
{
    oc_context *c = context_for(0);
    float memory[128];
    uint64_t state = 1;
    int flattened = 0, wrong = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        DLTensor *model = TENSOR(memory, FLOAT32, 1 + trial % 3, 1 + trial / 3 % 3, 2);
        model->ndim = trial / 9 % (RANK + 1);
        descriptor out, in;
        describe(&out, model, &state);
        describe(&in, model, &state);
        const DLTensor *tensors[] = {&out.tensor, &in.tensor};
        oc_view flat[2];
        if (oc_flatten(c, 2, tensors, (oc_view *[]){&flat[0], &flat[1]})) {
            flattened++;
            wrong += !agrees(c, tensors, flat);
        }
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(flattened > TRIALS / 10 && flattened < TRIALS);
    oc_context_destroy(c);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("flat", &tests);
    tcase_add_test(tests, what_is_flattened_passes_the_full_checks);
    return suite;
}
