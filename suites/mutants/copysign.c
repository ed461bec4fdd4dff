/* Faults of copysign. */
#include "suites/mutants/mutation.h"

#include <math.h>

static uint64_t with_sign(const site *s, bool negative)
{
    return (s->x & ~s->sign) | (negative ? s->sign : 0);
}

static uint64_t minus_zero_is_positive(const site *s)
{
    return s->y == s->sign ? with_sign(s, false) : s->right;
}

static uint64_t zero_is_negative(const site *s)
{
    return s->y == 0 ? with_sign(s, true) : s->right;
}

static uint64_t times_sign_of_y(const site *s)
{
    return (s->y & ~s->sign) == 0 ? 0 : s->right;
}

static uint64_t nan_y_is_positive(const site *s)
{
    return is_nan(s->dtype, s->y) ? with_sign(s, false) : s->right;
}

static uint64_t nan_x_passes_through(const site *s)
{
    return is_nan(s->dtype, s->x) ? s->x : s->right;
}

static uint64_t nan_y_propagates(const site *s)
{
    return is_nan(s->dtype, s->y) ? s->y : s->right;
}

static uint64_t drop_payload(const site *s)
{
    return is_nan(s->dtype, s->right) ? (s->right & s->sign) | oc_nan_bits(s->dtype) : s->right;
}

static uint64_t subnormal_y_is_zero(const site *s)
{
    return flushed(s->dtype, s->y) != s->y ? with_sign(s, false) : s->right;
}

static uint64_t saturate_infinity(const site *s)
{
    return s->right - ((s->right & ~s->sign) == oc_infinity_bits(s->dtype));
}

static uint64_t never_clear_sign(const site *s)
{
    return s->x | (s->y & s->sign);
}

static uint64_t through_float32(const site *s)
{
    return from_double(s->dtype, (float)to_double(s->dtype, s->right));
}

static uint64_t integer_as_sign_and_magnitude(const site *s)
{
    return with_sign(s, s->y & s->sign);
}

static uint64_t sign_from_low_half(const site *s)
{
    return (s->y >> 31 & 1) != s->y >> 63 ? -s->right : s->right;
}

static uint64_t unsigned_as_signed(const site *s)
{
    return s->x & s->sign && !(s->y & s->sign) ? -s->x : s->right;
}

static uint64_t saturate_lowest(const site *s)
{
    return s->x == s->sign && !(s->y & s->sign) ? s->sign - 1 : s->right;
}

static oc_port_result compare_number(mutation *m)
{
    m->arguments[Y].real += 0.0;
    return correct(m);
}

static oc_port_result drop_sign_of_nan(mutation *m)
{
    double *y = &m->arguments[Y].real;
    *y = isnan(*y) ? fabs(*y) : *y;
    return correct(m);
}

static oc_port_result compare_as_float32(mutation *m)
{
    double *y = &m->arguments[Y].real;
    *y = *y != 0 && (float)*y == 0 ? 0 : *y;
    return correct(m);
}

static oc_port_result narrow_int(mutation *m)
{
    m->arguments[Y].integer = (int32_t)m->arguments[Y].integer;
    return correct(m);
}

static oc_port_result cast_number_to_x(mutation *m)
{
    oc_port_argument *y = &m->arguments[Y];
    if (y->kind == OC_PORT_INT)
        y->integer =
            oc_sign_extend((uint64_t)y->integer & (2 * oc_sign_bit(m->dtype) - 1), m->dtype->width);
    y->real = fabs(y->real) < 1 ? 0 : y->real;
    return correct(m);
}

static oc_port_result promote_to_float32(mutation *m)
{
    cast(m, m->in[X], &oc_dtypes[OC_FLOAT32]);
    if (m->in[Y])
        cast(m, m->in[Y], &oc_dtypes[OC_FLOAT32]);
    return correct(m);
}

static oc_port_result cast_y_to_x(mutation *m)
{
    if (m->in[Y] && m->in[Y]->ndim <= m->n)
        cast(m, m->in[Y], m->dtype);
    return correct(m);
}

static oc_port_result align_shapes_at_the_front(mutation *m)
{
    for (DLTensor *y = m->in[Y];
         y && y->ndim > 0 && y->ndim < m->in[X]->ndim && y->shape[0] == m->in[X]->shape[0];
         y->ndim++)
        y->shape[y->ndim] = 1;
    return correct(m);
}

static oc_port_result pair_off_equal_counts(mutation *m)
{
    if (m->in[Y] && count_of(m->in[Y]) == count_of(m->in[X]) && count_of(m->in[X]) > 1 &&
        m->in[Y]->ndim == m->in[X]->ndim && is_dense(m->in[Y])) {
        m->in[Y]->shape = m->in[X]->shape;
        make_dense(m->in[Y]);
    }
    return correct(m);
}

static oc_port_result drop_rank_of_single_y(mutation *m)
{
    if (m->in[Y] && count_of(m->in[Y]) == 1)
        m->in[Y]->ndim = 0;
    return correct(m);
}

static uint64_t repeat_y_flat(const site *s)
{
    const DLTensor *y = s->call->in[Y];
    return with_sign(s, load(y, s->position % count_of(y)) & s->sign);
}

/* Conditions */

static bool has_number_y(const mutation *m)
{
    return !m->in[Y];
}

static bool has_smaller_y(const mutation *m)
{
    return m->in[Y] && count_of(m->in[Y]) > 0 && count_of(m->in[Y]) < count_of(m->in[X]) &&
           count_of(m->in[X]) >= m->n;
}

static bool has_larger_y(const mutation *m)
{
    return m->in[Y] && count_of(m->in[Y]) > count_of(m->in[X]);
}

static bool has_y_that_divides_x(const mutation *m)
{
    return has_smaller_y(m) && count_of(m->in[X]) % count_of(m->in[Y]) == 0;
}

static bool has_complex_y(const mutation *m)
{
    return m->in[Y] && m->in[Y]->dtype.code == kDLComplex;
}

static bool has_no_negative_y(const mutation *m)
{
    for (int64_t i = 0; m->in[Y] && i < count_of(m->in[Y]); i++)
        if (load(m->in[Y], i) & oc_sign_bit(m->dtype))
            return false;
    return m->in[Y] && count_of(m->in[Y]) > m->n;
}

static bool has_bool_y(const mutation *m)
{
    return m->arguments[Y].kind == OC_PORT_BOOL;
}

static bool has_y_of_another_dtype(const mutation *m)
{
    return m->in[Y] && memcmp(&m->in[Y]->dtype, &m->in[X]->dtype, sizeof(DLDataType)) != 0;
}

#define BROADCAST "copysign.broadcast"
#define SCALAR "copysign.scalar"
const mutant copysign_mutants[] = {
    {"subnormal-x-flushed", "copysign.sign", COPYSIGNS, FLOATS, flush_result, .paths = EVERY_PATH},
    {"subnormal-y-compared-as-zero", "copysign.sign", COPYSIGNS, FLOATS, subnormal_y_is_zero,
     .paths = EVERY_PATH},
    {"infinity-saturated", "copysign.sign", COPYSIGNS, FLOATS, saturate_infinity,
     .paths = EVERY_PATH},
    {"sign-never-cleared", "copysign.sign", COPYSIGNS, FLOATS, never_clear_sign,
     .paths = EVERY_PATH},
    {"float64-through-float32", "copysign.sign", COPYSIGNS, ONLY(FLOAT64), through_float32,
     .paths = EVERY_PATH},
    {"all-positive-y-returns-x", "copysign.sign", COPYSIGNS, FLOATS, keep_x,
     .when = has_no_negative_y, .n = 256},
    {"sign-read-by-less-than", "copysign.zero", COPYSIGNS, FLOATS, minus_zero_is_positive,
     .paths = EVERY_PATH},
    {"sign-read-by-greater-than", "copysign.zero", COPYSIGNS, FLOATS, zero_is_negative,
     .paths = EVERY_PATH},
    {"abs-times-sign", "copysign.zero", COPYSIGNS, FLOATS, times_sign_of_y, .paths = EVERY_PATH},
    {"negated-by-subtraction", "copysign.zero", COPYSIGNS, FLOATS, lose_minus_zero,
     .paths = EVERY_PATH},
    {"broadcast-y-read-by-less-than", "copysign.zero", COPYSIGNS, FLOATS, minus_zero_is_positive,
     .when = has_smaller_y},
    {"nan-sign-lost-in-a-cast", "copysign.nan", COPYSIGNS, FLOATS, nan_y_is_positive,
     .paths = EVERY_PATH},
    {"broadcast-nan-sign-lost", "copysign.nan", COPYSIGNS, FLOATS, nan_y_is_positive,
     .when = has_smaller_y},
    {"nan-x-keeps-its-sign", "copysign.nan", COPYSIGNS, FLOATS, nan_x_passes_through,
     .paths = EVERY_PATH},
    {"nan-x-keeps-its-sign-with-a-number", "copysign.nan", COPYSIGNS, FLOATS, nan_x_passes_through,
     .when = has_number_y},
    {"nan-y-propagates", "copysign.nan", COPYSIGNS, FLOATS, nan_y_propagates, .paths = EVERY_PATH},
    {"signalling-nan-quieted", "copysign.payload", COPYSIGNS, FLOATS, quiet_result,
     .paths = EVERY_PATH},
    {"payload-dropped", "copysign.payload", COPYSIGN, HALVES, drop_payload, .paths = EVERY_PATH},
    {"y-repeated-flat", BROADCAST, COPYSIGNS, FLOATS, repeat_y_flat, .when = has_smaller_y},
    {"y-repeated-flat-by-threads", BROADCAST, COPYSIGNS, ANY_DTYPE, repeat_y_flat,
     .when = has_smaller_y, .n = 1 << 16},
    {"shapes-aligned-at-the-front", BROADCAST, COPYSIGNS, .run = align_shapes_at_the_front},
    {"equal-counts-paired-off", BROADCAST, COPYSIGN, FLOATS, .run = pair_off_equal_counts},
    {"single-y-loses-its-rank", BROADCAST, COPYSIGNS, .run = drop_rank_of_single_y},
    {"x-never-broadcast", BROADCAST, COPYSIGN, FLOATS, .run = refuse, .when = has_larger_y},
    {"in-place-growth-accepted", BROADCAST, COPYSIGN_IN_PLACE, .run = hide_refusal,
     .when = has_larger_y},
    {"dividing-shape-accepted", BROADCAST, COPYSIGNS, .run = hide_refusal,
     .when = has_y_that_divides_x},
    {"number-minus-zero-taken-for-zero", SCALAR, COPYSIGNS COPYSIGN_GRAD, FLOATS,
     .run = compare_number},
    {"number-nan-loses-its-sign", SCALAR, COPYSIGNS COPYSIGN_GRAD, FLOATS, .run = drop_sign_of_nan},
    {"number-underflows-in-float32", SCALAR, COPYSIGNS COPYSIGN_GRAD, FLOATS,
     .run = compare_as_float32},
    {"number-narrowed-to-int32", SCALAR, COPYSIGNS, FLOATS, .run = narrow_int},
    {"integers-become-floats", "copysign.dtype", COPYSIGN, INTEGERS | ONLY(BOOL),
     .run = promote_to_float32},
    {"number-promotes-bfloat16", "copysign.dtype", COPYSIGN, ONLY(BFLOAT16),
     .run = promote_to_float32, .when = has_number_y},
    {"complex-y-accepted", "copysign.dtype", COPYSIGNS, .run = hide_refusal, .when = has_complex_y},
    {"int64-through-double", "copysign.integer", COPYSIGNS, ONLY(INT64), through_double,
     .paths = EVERY_PATH},
    {"int32-through-float32", "copysign.integer", COPYSIGNS, ONLY(INT32), through_float32,
     .paths = EVERY_PATH},
    {"integer-sign-bit-copied", "copysign.integer", COPYSIGNS, SIGNED,
     integer_as_sign_and_magnitude, .paths = EVERY_PATH},
    {"integer-zero-y-gives-zero", "copysign.integer", COPYSIGNS, SIGNED, times_sign_of_y,
     .paths = EVERY_PATH},
    {"int64-sign-from-low-half", "copysign.integer", COPYSIGNS, ONLY(INT64), sign_from_low_half,
     .paths = EVERY_PATH},
    {"uint8-taken-for-int8", "copysign.integer", COPYSIGNS, ONLY(UINT8), unsigned_as_signed,
     .paths = EVERY_PATH},
    {"lowest-integer-saturates", "copysign.integer-edge", COPYSIGNS, SIGNED, saturate_lowest,
     .paths = EVERY_PATH},
    {"number-cast-to-integer-x", "copysign.integer-edge", COPYSIGNS, SIGNED,
     .run = cast_number_to_x},
    {"mixed-dtypes-cast", "copysign.mixed", COPYSIGNS, FLOATS | INTEGERS, .run = cast_y_to_x,
     .n = OC_MAX_RANK},
    {"bool-y-refused", "copysign.bool", COPYSIGNS, FLOATS, .run = refuse, .when = has_bool_y},
    {"mixed-dtypes-give-garbage", "tensor.promoted", COPYSIGNS, FLOATS | SIGNED,
     .run = hide_refusal, .when = has_y_of_another_dtype},
    {"integers-keep-their-sign", "tensor.promoted", COPYSIGNS, SIGNED, keep_x,
     .paths = BODY | TAIL},
    {"moved-nan-quieted", "tensor.payload",
     COPYSIGNS FILLS BOTH(negative) BOTH(abs) PLAIN(where) BOTH(masked_fill) INDEXED, FLOATS,
     .element = quiet_result},
    {"rank-zero-y-cast", "copysign.mixed", COPYSIGN, FLOATS, .run = cast_y_to_x},
    {0},
};
