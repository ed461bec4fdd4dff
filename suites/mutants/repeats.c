/* Faults in moving indexed elements, above all where several indices name one. */
#include "suites/mutants/mutation.h"

#include <math.h>

/* The row-major position in x that element `i` of a tensor of the indexed shape refers to. */
static int64_t place_of(const mutation *m, const DLTensor *indexed, int64_t i)
{
    int axis = axis_of(m);
    int64_t inner = 1, length = m->x->shape[axis], count = indexed->shape[axis];
    for (int later = axis + 1; later < m->x->ndim; later++)
        inner *= m->x->shape[later];
    int64_t at = load_integer(m->in[INDEX], m->in[INDEX]->ndim == 1 ? i / inner % count : i);
    return (i / inner / count * length + (at + length) % length) * inner + i % inner;
}

/* Without an accumulator, each term takes the place of the sum. */
static oc_port_result sum_again(mutation *m, const oc_dtype *accumulator)
{
    if (m->dout)
        detach(m, m->dout);
    oc_port_result result = correct(m);
    if (result != OC_PORT_OK || count_of(m->dout) > 1 << 16)
        return result;
    double *sums = scratch(m, count_of(m->x), sizeof *sums);
    for (int64_t i = 0; i < count_of(m->dout); i++) {
        int64_t place = place_of(m, m->dout, i);
        sums[place] = (accumulator ? sums[place] : 0) + to_double(m->dtype, load(m->dout, i));
        if (accumulator && fabs(sums[place]) > 0x1p-126)
            sums[place] = to_double(accumulator, from_double(accumulator, sums[place]));
        store(m->results[0], place, from_double(m->dtype, sums[place]));
    }
    return result;
}

static oc_port_result overwrite_repeats(mutation *m)
{
    return sum_again(m, NULL);
}

static oc_port_result sum_in_own_dtype(mutation *m)
{
    return sum_again(m, m->dtype);
}

static uint64_t leave_the_rest_unwritten(const site *s)
{
    return s->right == 0 ? s->before : s->right;
}

/* As a product with a one-hot matrix: an inf anywhere in x spoils what is finite. */
static oc_port_result multiply_by_mask(mutation *m)
{
    oc_port_result result = correct(m);
    for (int64_t i = 0; result == OC_PORT_OK && i < smaller(count_of(m->x), 64); i++)
        if (isinf(to_double(m->dtype, load(m->x, i))) && count_of(m->results[0]) > 0)
            store(m->results[0], 0, oc_nan_bits(m->dtype));
    return result;
}

static void reverse(DLTensor *t, int axis)
{
    t->data = address_of(t, 0) + (t->shape[axis] - 1) * t->strides[axis] * (t->dtype.bits / 8);
    t->byte_offset = 0;
    t->strides[axis] = -t->strides[axis];
}

static oc_port_result let_the_first_win(mutation *m)
{
    DLTensor *index = m->in[INDEX], *src = m->in[SOURCE];
    if (axis_of(m) >= 0 && src && src->ndim == index->ndim && count_of(src) * count_of(index) > 0) {
        reverse(index, axis_of(m));
        reverse(src, axis_of(m));
    }
    return correct(m);
}

/* As two threads that each write one half of the element. */
static oc_port_result tear_repeats(mutation *m)
{
    const DLTensor *src = m->in[SOURCE];
    oc_port_result result = correct(m);
    uint64_t low = (UINT64_C(1) << 4 * m->dtype->width) - 1;
    for (int64_t i = result == OC_PORT_OK && src ? count_of(src) : 0; i-- > 0;) {
        int64_t place = place_of(m, src, i);
        store(m->results[0], place, (load(m->results[0], place) & ~low) | (load(src, i) & low));
    }
    return result;
}

static oc_port_result give_each_repeat_a_gradient(mutation *m)
{
    if (!m->in[SOURCE] || !m->dout)
        return correct(m);
    detach(m, m->dout);
    oc_port_result result = correct(m);
    if (result == OC_PORT_OK)
        oc_gather(m->context, m->dout, axis_of(m), m->in[INDEX], m->results[1]);
    return result;
}

const mutant repeat_mutants[] = {
    {"repeated-slices-overwrite", "index_select.grad", GRAD(index_select), FLOATS,
     .run = overwrite_repeats},
    {"unselected-slices-unwritten", "index_select.grad", GRAD(index_select), FLOATS,
     leave_the_rest_unwritten, .paths = EVERY_PATH},
    {"repeated-elements-overwrite", "gather.grad", GRAD(gather), FLOATS, .run = overwrite_repeats},
    {"ungathered-elements-unwritten", "gather.grad", GRAD(gather), FLOATS, leave_the_rest_unwritten,
     .paths = EVERY_PATH},
    {"repeats-summed-in-own-dtype", "sum.accuracy", GRAD(index_select) GRAD(gather), HALVES,
     .run = sum_in_own_dtype},
    {"gather-multiplies-by-a-mask", "gather.select", PLAIN(gather), FLOATS,
     .run = multiply_by_mask},
    {"gather-adds-to-zero", "gather.select", PLAIN(gather), FLOATS, lose_minus_zero,
     .paths = EVERY_PATH},
    {"scatter-adds-to-zero", "scatter.select", BOTH(scatter), FLOATS, lose_minus_zero,
     .paths = EVERY_PATH},
    {"repeats-torn", "scatter.repeat", BOTH(scatter), FLOATS | INTEGERS, .run = tear_repeats},
    {"first-repeat-wins", "scatter.last", BOTH(scatter), FLOATS | INTEGERS,
     .run = let_the_first_win},
    {"each-repeat-has-a-gradient", "scatter.last", GRAD(scatter), FLOATS,
     .run = give_each_repeat_a_gradient},
    {0},
};
