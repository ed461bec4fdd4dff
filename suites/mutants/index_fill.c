/* Faults of index_fill. */
#include "suites/mutants/mutation.h"

#include <math.h>

/* Elements */

static uint64_t blend_by_arithmetic(const site *s)
{
    return s->filled && !isfinite(to_double(s->dtype, s->x)) ? oc_nan_bits(s->dtype) : s->right;
}

static uint64_t add_zero_to_value(const site *s)
{
    return s->filled && s->right == s->sign ? 0 : s->right;
}

static uint64_t value_through_float32(const site *s)
{
    return s->filled ? from_double(s->dtype, (float)to_double(s->dtype, s->right)) : s->right;
}

static uint64_t value_through_double(const site *s)
{
    return s->filled ? from_double(s->dtype, to_double(s->dtype, s->right)) : s->right;
}

static uint64_t saturate_infinite_value(const site *s)
{
    return s->right - (s->filled && (s->right & ~s->sign) == oc_infinity_bits(s->dtype));
}

static uint64_t memset_if_end_bytes_agree(const site *s)
{
    uint64_t low = s->right & 0xff;
    return s->filled && low == s->right >> (8 * s->dtype->width - 8) ? low * (UINT64_MAX / 0xff)
                                                                     : s->right;
}

static uint64_t only_set_bools(const site *s)
{
    return s->x | s->right;
}

static uint64_t flush_value(const site *s)
{
    return s->filled ? flush_result(s) : s->right;
}

static uint64_t flush_kept(const site *s)
{
    return s->filled ? s->right : flush_result(s);
}

static uint64_t quiet_kept(const site *s)
{
    return s->filled ? s->right : quiet_result(s);
}

static uint64_t quiet_value(const site *s)
{
    return s->filled ? quiet_result(s) : s->right;
}

static uint64_t clear_sign_of_nan_value(const site *s)
{
    bool is_number = s->call->arguments[VALUE].kind == OC_PORT_FLOAT;
    return s->filled && is_number && is_nan(s->dtype, s->right) ? s->right & ~s->sign : s->right;
}

static uint64_t forget_to_copy(const site *s)
{
    return s->filled ? s->right : s->before;
}

/* The value */

static oc_port_result truncate_value(mutation *m)
{
    double *value = &m->arguments[VALUE].real;
    uint64_t bits = from_double(m->dtype, *value);
    if (isfinite(*value) && fabs(to_double(m->dtype, bits)) > fabs(*value))
        *value = to_double(m->dtype, bits - 1);
    return correct(m);
}

static oc_port_result round_twice(mutation *m)
{
    m->arguments[VALUE].real = (float)m->arguments[VALUE].real;
    return correct(m);
}

static oc_port_result round_ties_away(mutation *m)
{
    m->arguments[VALUE].real *= 1 + 0x1p-50;
    return correct(m);
}

static oc_port_result saturate_overflow(mutation *m)
{
    double *value = &m->arguments[VALUE].real,
           most = to_double(m->dtype, oc_infinity_bits(m->dtype) - 1);
    *value = isfinite(*value) ? fmax(-most, fmin(most, *value)) : *value;
    return correct(m);
}

static oc_port_result int_through_double(mutation *m)
{
    if (m->arguments[VALUE].kind == OC_PORT_INT)
        set_float(&m->arguments[VALUE], number_of(&m->arguments[VALUE]));
    return correct(m);
}

static oc_port_result round_to_nearest(mutation *m)
{
    m->arguments[VALUE].real = nearbyint(m->arguments[VALUE].real);
    return correct(m);
}

static oc_port_result round_down(mutation *m)
{
    m->arguments[VALUE].real = floor(m->arguments[VALUE].real);
    return correct(m);
}

static oc_port_result wrap_value(mutation *m)
{
    int64_t *value = &m->arguments[VALUE].integer;
    *value = (int64_t)((uint64_t)*value & (2 * oc_sign_bit(m->dtype) - 1));
    if (!oc_is_unsigned(m->dtype))
        *value = oc_sign_extend((uint64_t)*value, m->dtype->width);
    return correct(m);
}

static oc_port_result take_nan_for_zero(mutation *m)
{
    m->arguments[VALUE].real = isnan(m->arguments[VALUE].real) ? 0 : m->arguments[VALUE].real;
    return correct(m);
}

static oc_port_result take_first_value(mutation *m)
{
    if (m->in[VALUE] && (count_of(m->in[VALUE]) > 1) == (m->n > 1))
        m->in[VALUE]->ndim = 0;
    return correct(m);
}

/* The axis */

static oc_port_result use_first_axis(mutation *m)
{
    m->arguments[AXIS].integer = 0;
    return correct(m);
}

static oc_port_result take_negative_axis_for_last(mutation *m)
{
    if (fill_axis(m) >= 0 && m->arguments[AXIS].integer < 0)
        m->arguments[AXIS].integer = -1;
    return correct(m);
}

static oc_port_result wrap_axis(mutation *m)
{
    m->arguments[AXIS].integer %= larger(1, m->in[X]->ndim);
    return correct(m);
}

static oc_port_result narrow_axis(mutation *m)
{
    m->arguments[AXIS].integer = (int32_t)m->arguments[AXIS].integer;
    return correct(m);
}

/* The index */

typedef int64_t index_edit(const mutation *m, int64_t i, int64_t at, int64_t length);

static oc_port_result with_edited_index(mutation *m, index_edit *edit)
{
    DLTensor *index = m->in[INDEX];
    if (fill_axis(m) < 0 || count_of(m->in[X]) == 0)
        return correct(m);
    int64_t length = m->in[X]->shape[fill_axis(m)];
    detach(m, index);
    for (int64_t i = 0; i < count_of(index); i++)
        store(index, i, (uint64_t)edit(m, i, load_integer(index, i), length));
    return correct(m);
}

#define INDEX_FAULT(name, expression)                                                              \
    static int64_t name##_one(const mutation *m, int64_t i, int64_t at, int64_t length)            \
    {                                                                                              \
        (void)m, (void)i, (void)at, (void)length;                                                  \
        return expression;                                                                         \
    }                                                                                              \
    static oc_port_result name(mutation *m)                                                        \
    {                                                                                              \
        return with_edited_index(m, name##_one);                                                   \
    }

static int64_t first_index(const mutation *m)
{
    return load_integer(m->in[INDEX], 0);
}

INDEX_FAULT(clamp_negatives, at < 0 && at >= -length && i >= m->n ? 0 : at)
INDEX_FAULT(wrap_one_short, at<0 && at> - length ? at - 1 : at)
INDEX_FAULT(exclude_minus_n, at == -length ? length : at)
INDEX_FAULT(clamp_to_the_end, at >= length ? length - 1 : at)
INDEX_FAULT(admit_n, at == length ? 0 : at)
INDEX_FAULT(wrap_twice, at < -length ? at % length : at)
INDEX_FAULT(narrow_to_32_bits, (int32_t)at)
INDEX_FAULT(narrow_to_n_bits, at >= 0 && at < length ? at % (INT64_C(1) << m->n) : at)
INDEX_FAULT(check_only_first_n, i >= m->n ? at % length : at)
INDEX_FAULT(use_only_first_n, i >= m->n && at < length ? first_index(m) : at)
INDEX_FAULT(assume_a_run, first_index(m) + i)
INDEX_FAULT(assume_all, i)

static oc_port_result toggle_by_repeats(mutation *m)
{
    DLTensor *index = m->in[INDEX];
    if (fill_axis(m) >= 0 && count_of(index) > 2 && first_index(m) == load_integer(index, 1)) {
        detach(m, index);
        for (int64_t i = count_of(index) - 1; i >= 0; i--)
            if (load_integer(index, i) == first_index(m))
                store(index, i, load(index, count_of(index) - 1));
    }
    return correct(m);
}

static oc_port_result flatten_index(mutation *m)
{
    DLTensor *index = m->in[INDEX];
    if (index && index->ndim == m->n) {
        index->shape[0] = count_of(index);
        index->ndim = 1;
        make_dense(index);
    }
    return correct(m);
}

static oc_port_result cast_index(mutation *m)
{
    if (m->in[INDEX])
        cast(m, m->in[INDEX], &oc_dtypes[OC_INT64]);
    return correct(m);
}

static oc_port_result read_int32_as_int64(mutation *m)
{
    if (m->in[INDEX] && m->in[INDEX]->dtype.bits == 32 && m->in[INDEX]->dtype.code == kDLInt)
        m->in[INDEX]->dtype.bits = 64;
    return correct(m);
}

/* Conditions */

static int64_t index_count(const mutation *m)
{
    return fill_axis(m) < 0 ? -1 : count_of(m->in[INDEX]);
}

static bool has_no_index(const mutation *m)
{
    return index_count(m) == 0;
}

static bool has_as_many_as_the_axis(const mutation *m)
{
    return index_count(m) > 3 && index_count(m) == m->in[X]->shape[fill_axis(m)];
}

static bool has_more_than_the_axis(const mutation *m)
{
    return index_count(m) > 0 && index_count(m) > m->in[X]->shape[fill_axis(m)];
}

static bool ends_like_a_run(const mutation *m)
{
    return index_count(m) > 0 &&
           load_integer(m->in[INDEX], index_count(m) - 1) == first_index(m) + index_count(m) - 1;
}

static bool is_dense_on_last_axis(const mutation *m)
{
    return fill_axis(m) == m->in[X]->ndim - 1 && index_count(m) > m->n &&
           index_count(m) * 4 > 3 * m->in[X]->shape[fill_axis(m)];
}

static bool has_rank_n_or_more(const mutation *m)
{
    return m->in[X]->ndim >= m->n;
}

static bool has_slices_of_n(const mutation *m)
{
    const DLTensor *x = m->in[X];
    return fill_axis(m) == 0 && x->ndim > 1 && x->shape[0] > 0 && count_of(x) / x->shape[0] >= m->n;
}

static bool is_matrix(const mutation *m)
{
    return m->in[X]->ndim == 2;
}

static bool has_empty_x(const mutation *m)
{
    return count_of(m->in[X]) == 0;
}

static bool has_tensor_axis(const mutation *m)
{
    return m->in[AXIS];
}

static bool has_tensor_value(const mutation *m)
{
    return m->in[VALUE];
}

#define SELECT "index_fill.select"
#define EXACT "index_fill.value"
#define BOUNDS "index_fill.bounds"
#define FORMS "index_fill.forms"
#define CONVERT "index_fill.convert"
#define EDGE "index_fill.edge"
const mutant index_fill_mutants[] = {
    {"blended-by-arithmetic", SELECT, FILLS, FLOATS, blend_by_arithmetic, .paths = EVERY_PATH},
    {"no-index-copies-nothing", SELECT, FILL, ANY_DTYPE, forget_to_copy, .when = has_no_index},
    {"no-index-refused", SELECT, FILLS, .run = refuse, .when = has_no_index},
    {"long-index-refused", SELECT, FILLS, .run = refuse, .when = has_more_than_the_axis},
    {"ends-taken-for-a-run", SELECT, FILLS, .run = assume_a_run, .when = ends_like_a_run},
    {"count-taken-for-everything", SELECT, FILLS, .run = assume_all,
     .when = has_as_many_as_the_axis},
    {"repeats-toggle-the-mask", SELECT, FILLS, .run = toggle_by_repeats},
    {"only-256-indices-used", SELECT, FILLS, .run = use_only_first_n, .n = 256},
    {"only-65536-indices-used", SELECT, FILLS, .run = use_only_first_n, .n = 65536},
    {"dense-mask-of-64-indices", SELECT, FILLS, .run = use_only_first_n,
     .when = is_dense_on_last_axis, .n = 64},
    {"index-held-in-16-bits", SELECT, FILLS, .run = narrow_to_n_bits, .n = 16},
    {"index-of-matrix-held-in-16-bits", "tensor.size", FILLS | FILL_GRAD, .run = narrow_to_n_bits,
     .when = is_matrix, .n = 16},
    {"dense-mask-blended-by-arithmetic", SELECT, FILLS, FLOATS, blend_by_arithmetic,
     .when = is_dense_on_last_axis, .n = 64},
    {"minus-zero-lost-on-long-slices", EXACT, FILLS, FLOATS, add_zero_to_value,
     .when = has_slices_of_n, .n = 1024},
    {"long-slices-filled-through-double", EXACT, FILLS, ONLY(INT64), value_through_double,
     .when = has_slices_of_n, .n = 1024},
    {"in-place-form-ignores-the-axis", "index_fill.axis", FILL_IN_PLACE, FLOATS | INTEGERS,
     .run = use_first_axis},
    {"axis-ignored-from-rank-5", "index_fill.axis", FILLS | FILL_GRAD, .run = use_first_axis,
     .when = has_rank_n_or_more, .n = 5},
    {"negative-axis-taken-for-last", "index_fill.axis", FILLS | FILL_GRAD,
     .run = take_negative_axis_for_last},
    {"axis-wraps", "index_fill.axis", FILLS, FLOATS, .run = wrap_axis},
    {"axis-narrowed-to-int32", "index_fill.axis", FILLS, .run = narrow_axis},
    {"minus-zero-value-lost", EXACT, FILLS, FLOATS, add_zero_to_value, .paths = EVERY_PATH},
    {"value-through-float32", EXACT, FILLS, ONLY(INT32) | ONLY(INT64) | ONLY(FLOAT64),
     value_through_float32, .paths = EVERY_PATH},
    {"value-through-double", EXACT, FILLS, ONLY(INT64), value_through_double, .paths = EVERY_PATH},
    {"tensor-value-through-double", EXACT, FILLS, ONLY(INT64), value_through_double,
     .when = has_tensor_value},
    {"infinite-value-saturated", EXACT, FILLS, FLOATS, .element = saturate_infinite_value},
    {"memset-if-end-bytes-agree", EXACT, FILLS, ONLY(INT32) | ONLY(INT64),
     .element = memset_if_end_bytes_agree},
    {"false-never-written", EXACT, FILLS, ONLY(BOOL), only_set_bools, .paths = EVERY_PATH},
    {"negative-index-clamped", "index_fill.negative", FILLS, FLOATS | INTEGERS,
     .run = clamp_negatives},
    {"negatives-wrapped-in-first-block", "index_fill.negative", FILLS, .run = clamp_negatives,
     .n = 1024},
    {"negative-index-one-short", "index_fill.negative", FILLS, .run = wrap_one_short},
    {"minus-n-refused", "index_fill.negative", FILLS, FLOATS, .run = exclude_minus_n},
    {"index-clamped", BOUNDS, FILLS, FLOATS, .run = clamp_to_the_end},
    {"index-n-admitted", BOUNDS, FILL, .run = admit_n},
    {"index-wrapped-twice", BOUNDS, FILL_IN_PLACE, .run = wrap_twice},
    {"index-narrowed-to-int32", "index.wide", FILLS | FILL_GRAD, FLOATS, .run = narrow_to_32_bits},
    {"only-2048-indices-checked", BOUNDS, FILLS, .run = check_only_first_n, .n = 2048},
    {"int32-index-read-as-int64", FORMS, FILLS | FILL_GRAD, .run = read_int32_as_int64},
    {"index-of-rank-two-flattened", FORMS, FILL, .run = flatten_index, .n = 2},
    {"float-index-cast", FORMS, FILL_IN_PLACE, .run = cast_index},
    {"first-of-several-values-taken", FORMS, FILL, .run = take_first_value, .n = 2},
    {"tensor-axis-refused", FORMS, FILL, .run = refuse, .when = has_tensor_axis},
    {"value-truncated", CONVERT, FILLS, NARROW_FLOATS, .run = truncate_value},
    {"value-rounded-twice", CONVERT, FILL, HALVES, .run = round_twice},
    {"ties-rounded-away", CONVERT, FILL_IN_PLACE, NARROW_FLOATS, .run = round_ties_away},
    {"overflow-saturates", CONVERT, FILL, NARROW_FLOATS, .run = saturate_overflow},
    {"int-value-rounded-twice", CONVERT, FILL_IN_PLACE, ONLY(FLOAT32) | ONLY(BFLOAT16),
     .run = int_through_double},
    {"fraction-rounded-to-nearest", CONVERT, FILL, INTEGERS, .run = round_to_nearest},
    {"fraction-rounded-down", CONVERT, FILL_IN_PLACE, SIGNED, .run = round_down},
    {"value-wraps", CONVERT, FILL, NARROW_SIGNED | ONLY(UINT8) | ONLY(BOOL), .run = wrap_value},
    {"nan-becomes-integer-zero", CONVERT, FILL_IN_PLACE, INTEGERS | ONLY(BOOL),
     .run = take_nan_for_zero},
    {"nan-value-loses-its-sign", CONVERT, FILL, FLOATS, .element = clear_sign_of_nan_value},
    {"signalling-value-quieted", CONVERT, FILL_IN_PLACE, FLOATS, quiet_value,
     .when = has_tensor_value},
    {"kept-nans-quieted", EDGE, FILL | FILL_GRAD, FLOATS, quiet_kept, .paths = EVERY_PATH},
    {"empty-x-not-checked", EDGE, FILLS, .run = hide_refusal, .when = has_empty_x},
    {"unused-value-not-checked", EDGE, FILL, .run = hide_refusal, .when = has_no_index},
    {"index-of-rank-zero-accepted", EDGE, FILL_IN_PLACE, .run = flatten_index},
    {"value-of-shape-one-accepted", EDGE, FILL, .run = take_first_value},
    {"subnormal-value-flushed", "tensor.subnormal", FILLS, FLOATS, flush_value,
     .paths = EVERY_PATH},
    {"kept-subnormals-flushed", "tensor.subnormal", FILL, FLOATS, .element = flush_kept},
    {0},
};
