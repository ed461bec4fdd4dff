/* Faults in the elements that index_fill writes. */
#include "suites/mutants/mutation.h"

#include <math.h>

/* Elements */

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

/* The value */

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

/* Conditions */

static bool has_slices_of_n(const mutation *m)
{
    const DLTensor *x = m->in[X];
    return axis_of(m) == 0 && x->ndim > 1 && x->shape[0] > 0 && count_of(x) / x->shape[0] >= m->n;
}

static bool has_tensor_value(const mutation *m)
{
    return m->in[VALUE];
}

#define SELECT "index_fill.select"
#define EXACT "index_fill.value"
#define FORMS "index_fill.forms"
#define CONVERT "index_fill.convert"
#define EDGE "index_fill.edge"
const mutant index_fill_mutants[] = {
    {"blended-by-arithmetic", SELECT, FILLS, FLOATS, blend_by_arithmetic, .paths = EVERY_PATH},
    {"minus-zero-lost-on-long-slices", EXACT, FILLS, FLOATS, add_zero_to_value,
     .when = has_slices_of_n, .n = 1024},
    {"long-slices-filled-through-double", EXACT, FILLS, ONLY(INT64), value_through_double,
     .when = has_slices_of_n, .n = 1024},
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
    {"first-of-several-values-taken", FORMS, FILL, .run = take_first_value, .n = 2},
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
    {"kept-nans-quieted", EDGE, FILL FILL_GRAD, FLOATS, quiet_kept, .paths = EVERY_PATH},
    {"value-of-shape-one-accepted", EDGE, FILL, .run = take_first_value},
    {"subnormal-value-flushed", "tensor.subnormal", FILLS, FLOATS, flush_value,
     .paths = EVERY_PATH},
    {"kept-subnormals-flushed", "tensor.subnormal", FILL, FLOATS, .element = flush_kept},
    {0},
};
