/* Faults of the gradients of copysign and index_fill, and in the checks on any dout. */
#include "suites/mutants/mutation.h"

#include <math.h>

static bool is_zero(const site *s, uint64_t bits)
{
    return (bits & ~s->sign) == 0;
}

static bool is_finite(const site *s, uint64_t bits)
{
    return (bits & ~s->sign) < oc_infinity_bits(s->dtype);
}

static uint64_t signed_dout(const site *s)
{
    return s->dout ^ ((s->x ^ s->y) & s->sign);
}

static bool is_ordinary(const site *s)
{
    return is_finite(s, s->x) && !is_zero(s, s->x);
}

static uint64_t ignore_sign_of_x(const site *s)
{
    return is_ordinary(s) ? s->dout ^ (s->y & s->sign) : s->right;
}

static uint64_t compare_y_with_zero(const site *s)
{
    return is_ordinary(s) && (s->y == s->sign || is_nan(s->dtype, s->y))
               ? s->dout ^ (s->x & s->sign)
               : s->right;
}

static uint64_t multiply_before_dividing(const site *s)
{
    double x = to_double(s->dtype, s->x);
    uint64_t product = from_double(s->dtype, to_double(s->dtype, s->right) * x);
    return is_ordinary(s) ? from_double(s->dtype, to_double(s->dtype, product) / x) : s->right;
}

static uint64_t pass_dout_at_zero(const site *s)
{
    return is_zero(s, s->x) ? signed_dout(s) : s->right;
}

static uint64_t pass_dout_at_infinity(const site *s)
{
    return is_finite(s, s->x) ? s->right : signed_dout(s);
}

static uint64_t multiply_by_zero(const site *s)
{
    return is_zero(s, s->x) ? s->dout & s->sign : s->right;
}

static uint64_t negative_nan(const site *s)
{
    return is_finite(s, s->x) ? s->right : s->right | s->sign;
}

static uint64_t subnormal_x_is_zero(const site *s)
{
    return flushed(s->dtype, s->x) != s->x ? 0 : s->right;
}

static uint64_t mask_by_multiplying(const site *s)
{
    return s->filled && !is_finite(s, s->dout) ? oc_nan_bits(s->dtype) : s->right;
}

static uint64_t pass_dout(const site *s)
{
    return s->dout;
}

/* Sums */

/* In the accumulator's precision, but not its range: underflow is another clause's fault. */
static double add(const oc_dtype *accumulator, double sum, double term)
{
    sum += term;
    return fabs(sum) < 0x1p-126 ? sum : to_double(accumulator, from_double(accumulator, sum));
}

typedef struct {
    const oc_dtype *accumulator;
    bool counts_repeats, sees_negatives_as_new, sees_only_neighbours, multiplies_the_rest;
} dvalue_recipe;

static bool is_repeat(const DLTensor *index, int64_t i, int64_t length, dvalue_recipe how,
                      bool *seen)
{
    int64_t at = load_integer(index, i);
    bool *mark = &seen[how.sees_negatives_as_new ? at + length : (at + length) % length];
    bool repeat = how.sees_only_neighbours ? i > 0 && at == load_integer(index, i - 1) : *mark;
    *mark = true;
    return repeat && !how.counts_repeats;
}

static oc_port_result sum_dvalue(mutation *m, dvalue_recipe how)
{
    if (m->dout && m->in[VALUE])
        detach(m, m->dout);
    oc_port_result result = correct(m);
    const DLTensor *dout = m->dout, *index = m->in[INDEX];
    if (result != OC_PORT_OK || !m->results[1] || count_of(dout) == 0 || count_of(dout) > 1 << 18)
        return result;
    int axis = axis_of(m);
    int64_t length = dout->shape[axis], inner = dout->strides[axis], count = count_of(dout);
    bool *seen = scratch(m, 2 * length, sizeof *seen);
    double sum = 0;
    for (int64_t i = 0; i < count_of(index); i++) {
        if (is_repeat(index, i, length, how, seen))
            continue;
        int64_t at = (load_integer(index, i) + length) % length;
        for (int64_t start = at * inner; start < count; start += length * inner)
            for (int64_t k = start; k < start + inner; k++)
                sum = add(how.accumulator ? how.accumulator : &oc_dtypes[OC_FLOAT64], sum,
                          to_double(m->dtype, load(dout, k)));
    }
    for (int64_t k = 0; how.multiplies_the_rest && k < count; k++)
        sum += seen[k / inner % length] ? 0 : 0 * to_double(m->dtype, load(dout, k));
    store(m->results[1], 0, from_double(m->dtype, sum));
    return result;
}

static oc_port_result count_repeats(mutation *m)
{
    return sum_dvalue(m, (dvalue_recipe){.counts_repeats = true});
}

static oc_port_result unique_before_wrapping(mutation *m)
{
    return sum_dvalue(m, (dvalue_recipe){.sees_negatives_as_new = true});
}

static oc_port_result unique_without_sorting(mutation *m)
{
    return sum_dvalue(m, (dvalue_recipe){.sees_only_neighbours = true});
}

static oc_port_result sum_dout_times_mask(mutation *m)
{
    return sum_dvalue(m, (dvalue_recipe){.multiplies_the_rest = true});
}

/* The dtype itself for the halves, and float32 for float64. */
static const oc_dtype *too_narrow(const mutation *m)
{
    return m->dtype->width == 2 ? m->dtype : &oc_dtypes[OC_FLOAT32];
}

static oc_port_result sum_dvalue_narrowly(mutation *m)
{
    return sum_dvalue(m, (dvalue_recipe){.accumulator = too_narrow(m)});
}

/* dx, from the terms at positions [0, most) of the broadcast shape. */
static oc_port_result sum_dx(mutation *m, const oc_dtype *accumulator, int64_t most)
{
    DLTensor *x = m->in[X], *y = m->in[Y], *dout = m->dout;
    oc_port_result result = correct(m);
    if (result != OC_PORT_OK || count_of(dout) <= count_of(x) || count_of(dout) > 1 << 18)
        return result;
    double *sums = scratch(m, count_of(x), sizeof *sums);
    for (int64_t i = 0; i < smaller(most, count_of(dout)); i++) {
        int64_t at[2] = {0, 0}, rest = i, weights[2] = {1, 1};
        for (int back = 1; back <= dout->ndim; rest /= dout->shape[dout->ndim - back++]) {
            for (int k = 0; k < 2; k++) {
                int64_t length =
                    back <= m->in[k]->ndim ? m->in[k]->shape[m->in[k]->ndim - back] : 1;
                at[k] += rest % dout->shape[dout->ndim - back] % length * weights[k];
                weights[k] *= length;
            }
        }
        uint64_t flip = (load(x, at[X]) ^ load(y, at[Y])) & oc_sign_bit(m->dtype);
        double magnitude = fabs(to_double(m->dtype, load(x, at[X])));
        double term = magnitude == 0        ? 0
                      : isfinite(magnitude) ? to_double(m->dtype, load(dout, i) ^ flip)
                                            : NAN;
        sums[at[X]] = add(accumulator, sums[at[X]], term);
    }
    for (int64_t i = 0; i < count_of(x); i++)
        store(m->results[0], i, from_double(m->dtype, sums[i]));
    return result;
}

static oc_port_result sum_dx_narrowly(mutation *m)
{
    return sum_dx(m, too_narrow(m), INT64_MAX);
}

static oc_port_result drop_last_term(mutation *m)
{
    return sum_dx(m, &oc_dtypes[OC_FLOAT64], m->dout ? count_of(m->dout) - 1 : 0);
}

static oc_port_result drop_dvalue(mutation *m)
{
    if (m->in[VALUE])
        set_float(&m->arguments[VALUE], 0);
    return correct(m);
}

/* Arguments */

static oc_port_result reshape_dout(mutation *m)
{
    const DLTensor *like = m->signature->id == OC_ID_index_fill || !m->in[Y] ? m->in[X] : m->in[Y];
    int rank;
    int64_t shape[OC_MAX_RANK];
    if (oc_broadcast_shape(m->context, m->in[X], oc_tensor(like), &rank, shape) == OC_OK &&
        count_of(&(DLTensor){.ndim = rank, .shape = shape}) == count_of(m->operand) &&
        is_dense(m->operand)) {
        m->operand->ndim = rank;
        memcpy(m->operand->shape, shape, sizeof shape);
        make_dense(m->operand);
    }
    return correct(m);
}

static bool has_negative_index(const mutation *m)
{
    for (int64_t i = 0; axis_of(m) >= 0 && m->in[VALUE] && i < count_of(m->in[INDEX]); i++)
        if (load_integer(m->in[INDEX], i) < 0)
            return true;
    return false;
}

static bool has_n_indices_or_more(const mutation *m)
{
    return axis_of(m) >= 0 && count_of(m->in[INDEX]) >= m->n;
}

static bool has_n_terms_or_more(const mutation *m)
{
    return count_of(m->dout) >= m->n * count_of(m->in[X]);
}

static bool sums_a_middle_axis(const mutation *m)
{
    return m->in[X]->ndim == 3 && m->in[X]->shape[0] > 1 && m->in[X]->shape[1] == 1;
}

#define GRAD_VALUE "index_fill.grad-value"
const mutant gradient_mutants[] = {
    {"sign-of-x-ignored", "copysign.grad", COPYSIGN_GRAD, FLOATS, ignore_sign_of_x,
     .paths = EVERY_PATH},
    {"gradient-compares-y-with-zero", "copysign.grad", COPYSIGN_GRAD, FLOATS, compare_y_with_zero,
     .paths = EVERY_PATH},
    {"dout-times-out-over-x", "copysign.grad", COPYSIGN_GRAD, FLOATS, multiply_before_dividing,
     .paths = EVERY_PATH},
    {"last-term-dropped", "copysign.grad", COPYSIGN_GRAD, FLOATS, .run = drop_last_term},
    {"last-term-of-long-sum-dropped", "tensor.size", COPYSIGN_GRAD, FLOATS, .run = drop_last_term,
     .when = has_n_terms_or_more, .n = 1 << 16},
    {"dout-passes-at-zero", "copysign.grad-edge", COPYSIGN_GRAD, FLOATS, pass_dout_at_zero,
     .paths = EVERY_PATH},
    {"dout-passes-at-infinity", "copysign.grad-edge", COPYSIGN_GRAD, FLOATS, pass_dout_at_infinity,
     .paths = EVERY_PATH},
    {"zero-term-takes-sign-of-dout", "copysign.grad-bits", COPYSIGN_GRAD, FLOATS, multiply_by_zero,
     .paths = EVERY_PATH},
    {"nan-term-is-negative", "copysign.grad-bits", COPYSIGN_GRAD, FLOATS, negative_nan,
     .paths = EVERY_PATH},
    {"negated-dout-quieted", "copysign.grad-bits", COPYSIGN_GRAD, FLOATS, quiet_result,
     .paths = EVERY_PATH},
    {"subnormal-dout-flushed", "tensor.subnormal", COPYSIGN_GRAD FILL_GRAD, FLOATS, flush_result,
     .paths = EVERY_PATH},
    {"subnormal-x-taken-for-zero", "tensor.subnormal", COPYSIGN_GRAD, FLOATS, subnormal_x_is_zero,
     .paths = EVERY_PATH},
    {"dout-masked-by-multiplying", "index_fill.grad", FILL_GRAD, FLOATS, mask_by_multiplying,
     .paths = EVERY_PATH},
    {"long-index-clears-nothing", "index_fill.grad", FILL_GRAD, ANY_DTYPE, pass_dout,
     .when = has_n_indices_or_more, .n = 32},
    {"repeats-summed-twice", GRAD_VALUE, FILL_GRAD, FLOATS, .run = count_repeats},
    {"repeats-summed-twice-in-long-index", GRAD_VALUE, FILL_GRAD, FLOATS, .run = count_repeats,
     .when = has_n_indices_or_more, .n = 4096},
    {"repeats-removed-before-wrapping", GRAD_VALUE, FILL_GRAD, FLOATS,
     .run = unique_before_wrapping},
    {"repeats-removed-without-sorting", GRAD_VALUE, FILL_GRAD, FLOATS,
     .run = unique_without_sorting},
    {"dvalue-sums-dout-times-mask", GRAD_VALUE, FILL_GRAD, FLOATS, .run = sum_dout_times_mask},
    {"dvalue-missing", GRAD_VALUE, FILL_GRAD, FLOATS, .run = drop_dvalue},
    {"dvalue-refuses-negative-index", GRAD_VALUE, FILL_GRAD, FLOATS, .run = refuse,
     .when = has_negative_index},
    {"dvalue-accumulator-too-narrow", "sum.accuracy", FILL_GRAD, HALVES | ONLY(FLOAT64),
     .run = sum_dvalue_narrowly},
    {"dx-accumulator-too-narrow", "sum.accuracy", COPYSIGN_GRAD, HALVES | ONLY(FLOAT64),
     .run = sum_dx_narrowly},
    {"middle-axis-accumulator-too-narrow", "sum.accuracy", COPYSIGN_GRAD, HALVES | ONLY(FLOAT64),
     .run = sum_dx_narrowly, .when = sums_a_middle_axis},
    {"dout-cast", "grad.argument", GRADIENTS, FLOATS, .run = cast_operand, .operand = DOUT},
    {"dout-reshaped", "grad.argument", COPYSIGN_GRAD FILL_GRAD, .run = reshape_dout,
     .operand = DOUT},
    {0},
};
