/* Faults of where and masked_fill. */
#include "suites/mutants/mutation.h"

#include <math.h>

static uint64_t let_the_other_through(const site *s)
{
    return isfinite(to_double(s->dtype, s->filled ? s->y : s->x)) ? s->right
                                                                  : oc_nan_bits(s->dtype);
}

static uint64_t multiply_dout(const site *s)
{
    return isfinite(to_double(s->dtype, s->dout)) || s->right != 0 ? s->right
                                                                   : oc_nan_bits(s->dtype);
}

static uint64_t repeat_mask_flat(const site *s)
{
    const DLTensor *mask = s->call->mask;
    return load(mask, s->position % count_of(mask)) ? s->x : s->y;
}

/* As a kernel that skips a vector whose first flag is clear. */
static uint64_t test_first_flag(const site *s)
{
    const DLTensor *mask = s->call->mask;
    return count_of(mask) < s->count || load(mask, s->position / 16 * 16) ? s->right : s->x;
}

static oc_port_result cast_mask(mutation *m)
{
    if (m->mask)
        cast(m, m->mask, &oc_dtypes[OC_BOOL]);
    return correct(m);
}

static oc_port_result number_through_float32(mutation *m)
{
    if (!m->other->tensor)
        set_float(m->other, (float)number_of(m->other));
    return correct(m);
}

static oc_port_result truncate_number(mutation *m)
{
    double *value = &m->other->real;
    uint64_t bits = from_double(m->dtype, *value);
    if (isfinite(*value) && fabs(to_double(m->dtype, bits)) > fabs(*value))
        *value = to_double(m->dtype, bits - 1);
    return correct(m);
}

/* It packs x, and writes it back as if it had been dense. */
static oc_port_result write_back_densely(mutation *m)
{
    DLTensor given = *m->x;
    detach(m, m->x);
    oc_port_result result = correct(m);
    if (result == OC_PORT_OK && count_of(m->x) > 0)
        memcpy(address_of(&given, 0), m->x->data, (size_t)(count_of(m->x) * m->dtype->width));
    return result;
}

static oc_port_result clear_second_result(mutation *m)
{
    oc_port_result result = correct(m);
    for (int64_t i = 0; result == OC_PORT_OK && m->results[1] && i < count_of(m->results[1]); i++)
        store(m->results[1], i, 0);
    return result;
}

/* Conditions */

static bool has_broadcast_mask(const mutation *m)
{
    return m->mask && m->other->tensor && count_of(m->mask) > 1 &&
           count_of(m->mask) < count_of(m->x);
}

static bool has_largest_mask(const mutation *m)
{
    return m->mask && count_of(m->mask) > count_of(m->x);
}

static bool is_transposed(const mutation *m)
{
    return m->x->ndim == 2 && m->x->strides[0] == 1 && m->x->strides[1] == m->x->shape[0];
}

static bool has_other_of_another_dtype(const mutation *m)
{
    return m->other->tensor && oc_dtype_from_dlpack(m->other->tensor->dtype) != m->dtype;
}

#define WHERE PLAIN(where)
#define MASKED BOTH(masked_fill)
#define STORING WHERE MASKED BOTH(scatter)
#define WIDE (ONLY(INT32) | ONLY(INT64) | ONLY(FLOAT64))
const mutant select_mutants[] = {
    {"zero-means-not-chosen", "where.select", WHERE, FLOATS, lose_minus_zero, .paths = EVERY_PATH},
    {"where-blends-by-arithmetic", "where.select", WHERE, FLOATS, let_the_other_through,
     .paths = EVERY_PATH},
    {"y-through-float32", "where.select", WHERE, WIDE, .run = number_through_float32},
    {"condition-repeated-flat", "where.broadcast", WHERE, ANY_DTYPE, repeat_mask_flat,
     .when = has_broadcast_mask},
    {"condition-never-enlarges", "where.broadcast", WHERE, .run = refuse, .when = has_largest_mask},
    {"condition-cast-to-bool", "where.forms", WHERE, .run = cast_mask},
    {"where-multiplies-dout", "where.grad", GRAD(where), FLOATS, multiply_dout,
     .paths = EVERY_PATH},
    {"y-gets-no-gradient", "where.grad", GRAD(where), FLOATS, .run = clear_second_result},
    {"mask-blends-by-arithmetic", "masked_fill.select", MASKED, FLOATS, blend_by_arithmetic,
     .paths = EVERY_PATH},
    {"first-flag-speaks-for-16", "masked_fill.select", MASKED, FLOATS | INTEGERS,
     .element = test_first_flag},
    {"masked-value-through-float32", "masked_fill.select", MASKED, ONLY(INT64) | ONLY(FLOAT64),
     .run = number_through_float32},
    {"strided-x-written-back-densely", "tensor.layout", PLAIN(masked_fill_), FLOATS,
     .run = write_back_densely, .when = is_transposed},
    {"mask-cast-to-bool", "masked_fill.forms", MASKED, .run = cast_mask},
    {"larger-mask-accepted", "masked_fill.forms", MASKED, .run = hide_refusal,
     .when = has_largest_mask},
    {"mask-multiplies-dout", "masked_fill.grad", GRAD(masked_fill), FLOATS, multiply_dout,
     .paths = EVERY_PATH},
    {"value-gets-no-gradient", "masked_fill.grad", GRAD(masked_fill), FLOATS,
     .run = clear_second_result},
    {"src-gets-no-gradient", "scatter.grad", GRAD(scatter), FLOATS, .run = clear_second_result},
    {"scatter-multiplies-dout", "scatter.grad", GRAD(scatter), FLOATS, .element = multiply_dout},
    {"value-truncated", "index_fill.convert", STORING FILLS, NARROW_FLOATS, .run = truncate_number},
    {"mixed-dtypes-store-garbage", "tensor.promoted", WHERE BOTH(scatter), FLOATS | SIGNED,
     .run = hide_refusal, .when = has_other_of_another_dtype},
    {0},
};
