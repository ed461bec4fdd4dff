/* Faults in the operations that only the reference has. Most are generic: they spoil the inputs,
 * an attribute or the result of a right call. */
#include "suites/mutants/mutation.h"

#include <math.h>

static uint64_t zero_for_negative_nan(const mutation *m, uint64_t bits)
{
    return bits & oc_sign_bit(m->dtype) && is_nan(m->dtype, bits) ? 0 : bits;
}

static uint64_t in_float32(const mutation *m, uint64_t bits)
{
    return from_double(m->dtype, (float)to_double(m->dtype, bits));
}

static oc_port_result drop_negative_nans(mutation *m)
{
    return with_inputs(m, zero_for_negative_nan);
}

static oc_port_result load_as_float32(mutation *m)
{
    return with_inputs(m, in_float32);
}

static oc_port_result cut_attribute_to_32_bits(mutation *m)
{
    m->arguments[1].integer = (int32_t)m->arguments[1].integer;
    return correct(m);
}

static oc_port_result keep_only_first_of_tuple(mutation *m)
{
    m->arguments[1].count = m->arguments[1].count > 0;
    return correct(m);
}

static oc_port_result swap_sides(mutation *m)
{
    m->arguments[2].word = equal(m->arguments[2].word, "left") ? "right" : "left";
    return correct(m);
}

static oc_port_result store_value_as_double(mutation *m)
{
    set_float(&m->arguments[2], number_of(&m->arguments[2]));
    return correct(m);
}

static oc_port_result truncate_number(mutation *m)
{
    double y = m->arguments[Y].real, nearest = to_double(m->dtype, from_double(m->dtype, y));
    if (m->arguments[Y].kind == OC_PORT_FLOAT && fabs(nearest - y) > 0)
        set_float(&m->arguments[Y], to_double(m->dtype, from_double(m->dtype, y) - 1));
    return correct(m);
}

static oc_port_result hide_zero_divisor(mutation *m)
{
    oc_port_result result = correct(m);
    return strstr(m->call.message, "zero") ? OC_PORT_OK : result;
}

static oc_port_result repeat_first_position(mutation *m)
{
    oc_port_result result = correct(m);
    const DLTensor *values = m->results[0], *positions = m->results[1];
    if (result == OC_PORT_OK && values->ndim == 1 && values->shape[0] > 1 &&
        load(values, 0) == load(values, 1))
        store(positions, 1, load(positions, 0));
    return result;
}

static oc_port_result ignore_last_of_axis(mutation *m)
{
    int64_t axis = m->arguments[AXIS].integer;
    if (axis >= 0 && axis < m->x->ndim && m->x->shape[axis] > m->n &&
        m->arguments[AXIS].kind == OC_PORT_INT)
        m->x->shape[axis]--;
    return correct(m);
}

static uint64_t step_by_n(const site *s)
{
    double right = to_double(s->dtype, s->right);
    return fabs(right) > 0.25 && fabs(right) < 4 ? s->right + (uint64_t)s->n : s->right;
}

static uint64_t stall_at_n(const site *s)
{
    return to_double(s->dtype, s->right) == 4096 ? from_double(s->dtype, (double)s->n) : s->right;
}

static uint64_t unwritten_from_n(const site *s)
{
    return s->position >= s->n ? s->before : s->right;
}

static uint64_t wrap_count(const site *s)
{
    return s->call->y && s->y >= 8 * (uint64_t)s->dtype->width ? s->x : s->right;
}

/* Conditions */

static bool is_descending(const mutation *m)
{
    return m->arguments[2].integer;
}

static bool is_ascending(const mutation *m)
{
    return !is_descending(m);
}

static bool has_no_bounds(const mutation *m)
{
    return m->arguments[1].kind == OC_PORT_NONE && m->arguments[2].kind == OC_PORT_NONE;
}

static bool has_empty_tuple(const mutation *m)
{
    return m->arguments[1].kind == OC_PORT_TUPLE && m->arguments[1].count == 0;
}

static bool has_negative_width(const mutation *m)
{
    bool found = false;
    for (int i = 0; i < m->arguments[1].count; i++)
        found |= m->arguments[1].integers[i] < 0;
    return found;
}

static bool has_negative_index(const mutation *m)
{
    return count_of(m->in[INDEX]) > 0 && load_integer(m->in[INDEX], 0) < 0;
}

static bool has_nan_at_the_end(const mutation *m)
{
    return count_of(m->x) > 0 && is_nan(m->dtype, load(m->x, count_of(m->x) - 1));
}

static bool has_index_outside(const mutation *m)
{
    return count_of(m->in[INDEX]) > 1 && m->x->ndim == 2 && m->arguments[AXIS].integer == 1 &&
           load_integer(m->in[INDEX], 1) >= m->x->shape[1];
}

static bool is_of_4096(const mutation *m)
{
    return m->x->ndim == 1 && m->x->shape[0] == 4096 && load(m->x, 1) == from_double(m->dtype, 1);
}

static bool is_empty(const mutation *m)
{
    return count_of(m->x) == 0;
}

static bool is_past_n(const mutation *m)
{
    return count_of(m->x) > m->n || (m->y && count_of(m->y) > m->n);
}

#define ARITHMETIC "add subtract multiply "
#define DIVISIONS "floor_divide remainder "
#define EXTREMA "maximum minimum "
#define COMPARISONS "equal not_equal less less_equal greater greater_equal "
#define SHIFTS "bitwise_left_shift bitwise_right_shift "
#define ROUNDINGS "floor ceil round trunc "
#define REDUCTIONS "sum max min any all "
#define POSITIONS "argmax argmin "
#define ACCUMULATIONS "scatter_add index_add "
#define BINARY ARITHMETIC "divide " DIVISIONS EXTREMA COMPARISONS SHIFTS
#define ALONG_AXIS                                                                                 \
    "concat flip roll cumulative_sum sort argsort top_k " REDUCTIONS POSITIONS ACCUMULATIONS
#define EXACT BINARY ROUNDINGS ALONG_AXIS "isnan isinf sign clip tile tril triu pad searchsorted "
#define WIDE (ONLY(INT64) | ONLY(FLOAT64))

const mutant exact_mutants[] = {
    {"exact-strides-ignored", "tensor.layout", EXACT, .run = ignore_strides},
    {"exact-tail-unwritten", "tensor.size", EXACT, .element = unwritten_tail, .n = 32},
    {"exact-grid-of-65535-blocks", "tensor.size", EXACT, .run = refuse, .when = is_past_n,
     .n = 65535 * 64},
    {"exact-counter-of-16-bits", "tensor.size", EXACT, .element = unwritten_from_n,
     .when = is_past_n, .n = 1 << 16},
    {"exact-empty-x-refused", "tensor.empty", EXACT, .run = refuse, .when = is_empty},
    {"exact-inputs-flushed", "tensor.subnormal", ARITHMETIC COMPARISONS "floor ceil sign ", FLOATS,
     .run = flush_inputs},
    {"exact-number-truncated", "tensor.number", ARITHMETIC COMPARISONS, NARROW_FLOATS,
     .run = truncate_number},
    {"exact-shapes-unchecked", "tensor.broadcast", BINARY, .run = hide_refusal},
    {"exact-axis-unchecked", "tensor.axis", ALONG_AXIS, .run = hide_refusal},

    {"arithmetic-an-ulp-off", "arithmetic.round", ARITHMETIC, FLOATS, .element = step_by_n, .n = 1},
    {"arithmetic-loses-minus-zero", "arithmetic.round", ARITHMETIC, FLOATS,
     .element = lose_minus_zero},
    {"arithmetic-in-double", "arithmetic.wrap", ARITHMETIC, ONLY(INT64), .element = through_double},
    {"divide-five-ulps-off", "divide.quotient", "divide ", FLOATS, .element = step_by_n, .n = 5},
    {"divide-four-ulps-off", "result.accuracy", "divide ", FLOATS, .element = step_by_n, .n = 4},
    {"division-in-float32", "division.floor", DIVISIONS, WIDE, .run = load_as_float32},
    {"division-drops-nan", "division.special", DIVISIONS, FLOATS, .run = drop_nans},
    {"division-by-zero-accepted", "division.zero", DIVISIONS, INTEGERS, .run = hide_zero_divisor},
    {"extremum-in-float32", "extremum.select", EXTREMA, WIDE, .run = load_as_float32},
    {"extremum-drops-nan", "extremum.nan", EXTREMA, FLOATS, .run = drop_nans},
    {"comparison-in-float32", "comparison.order", COMPARISONS, WIDE, .run = load_as_float32},
    {"less-admits-equal", "comparison.order", "less ", FLOATS | INTEGERS, .run = run_another,
     .instead = "less_equal"},
    {"comparison-drops-nan", "comparison.nan", COMPARISONS, FLOATS, .run = drop_nans},
    {"shift-in-double", "shift.bits", SHIFTS, ONLY(INT64), .element = through_double},
    {"shift-count-wraps", "shift.count", SHIFTS, INTEGERS, .element = wrap_count},
    {"isinf-without-infinity", "class.test", "isinf ", FLOATS, .run = drop_infinities},
    {"rounding-truncates", "rounding.direction", "floor ceil round ", FLOATS, .run = run_another,
     .instead = "trunc"},
    {"rounding-loses-minus-zero", "rounding.direction", ROUNDINGS, FLOATS,
     .element = lose_minus_zero},
    {"rounding-in-float32", "rounding.integer", ROUNDINGS, ONLY(INT32) | ONLY(INT64),
     .run = load_as_float32},
    {"sign-in-float32", "sign.value", "sign ", ONLY(FLOAT64), .run = load_as_float32},
    {"sign-of-nan-is-zero", "sign.nan", "sign ", FLOATS, .run = drop_nans},
    {"clip-without-infinity", "clip.bounds", "clip ", FLOATS, .run = drop_infinities},
    {"clip-drops-nan", "clip.nan", "clip ", FLOATS, .run = drop_nans},
    {"clip-needs-a-bound", "clip.unbounded", "clip ", .run = refuse, .when = has_no_bounds},

    {"concat-in-float32", "concat.join", "concat ", WIDE, .run = load_as_float32},
    {"flip-loses-minus-zero", "flip.reverse", "flip ", FLOATS, .element = lose_minus_zero},
    {"roll-shift-of-32-bits", "roll.shift", "roll ", .run = cut_attribute_to_32_bits},
    {"tile-takes-one-repetition", "tile.repeat", "tile ", .run = keep_only_first_of_tuple},
    {"triangle-k-of-32-bits", "triangle.mask", "tril triu ", .run = cut_attribute_to_32_bits},
    {"pad-value-in-double", "pad.constant", "pad ", ONLY(INT64), .run = store_value_as_double},
    {"pad-cannot-crop", "pad.crop", "pad ", .run = refuse, .when = has_negative_width},

    {"reduction-takes-one-axis", "reduction.axes", REDUCTIONS, .run = keep_only_first_of_tuple},
    {"reduction-of-nothing-accepted", "reduction.empty", "max min " POSITIONS, .run = hide_refusal},
    {"reduction-needs-an-axis", "reduction.no-axes", REDUCTIONS, .run = refuse,
     .when = has_empty_tuple},
    {"sum-drops-its-last-term", "sum.terms", "sum ", FLOATS | INTEGERS, .run = ignore_last_of_axis,
     .n = 32},
    {"sum-stalls", "sum.accumulator", "sum ", HALVES, .element = stall_at_n, .when = is_of_4096,
     .n = 256},
    {"extreme-drops-its-last", "reduction.extreme", "max min ", FLOATS | INTEGERS,
     .run = ignore_last_of_axis, .n = 32},
    {"extreme-drops-nan", "reduction.nan", "max min ", FLOATS, .run = drop_nans},
    {"truth-drops-its-last", "reduction.truth", "any all ", FLOATS | INTEGERS,
     .run = ignore_last_of_axis, .n = 32},
    {"position-in-float32", "position.first", POSITIONS, WIDE, .run = load_as_float32},
    {"position-drops-nan", "position.nan", POSITIONS, FLOATS, .run = drop_nans},
    {"cumulative-sum-in-float32", "cumulative_sum.prefix", "cumulative_sum ", WIDE,
     .run = load_as_float32},
    {"accumulate-in-float32", "accumulate.repeats", ACCUMULATIONS, ONLY(FLOAT64),
     .run = load_as_float32},
    {"accumulate-refuses-negative", "accumulate.negative", ACCUMULATIONS, .run = refuse,
     .when = has_negative_index},
    {"accumulate-unchecked", "accumulate.bounds", ACCUMULATIONS, .run = hide_refusal,
     .when = has_index_outside},

    {"sort-in-float32", "sort.order", "sort argsort ", WIDE, .run = load_as_float32},
    {"sort-loses-minus-zero", "sort.order", "sort ", FLOATS, .element = lose_minus_zero},
    {"sort-drops-nan", "sort.nan", "sort argsort ", FLOATS, .run = drop_nans, .when = is_ascending},
    {"sort-down-drops-nan", "sort.nan-first", "sort argsort ", .run = drop_nans,
     .when = is_descending},
    {"top-k-names-a-tie-twice", "top_k.largest", "top_k ", FLOATS | INTEGERS,
     .run = repeat_first_position},
    {"top-k-unchecked", "top_k.count", "top_k ", .run = hide_refusal},
    {"top-k-drops-negative-nan", "top_k.negative-nan", "top_k ", FLOATS, .run = drop_negative_nans},
    {"searchsorted-swaps-sides", "searchsorted.side", "searchsorted ", FLOATS | INTEGERS,
     .run = swap_sides},
    {"searchsorted-refuses-nan", "searchsorted.nan", "searchsorted ", .run = refuse,
     .when = has_nan_at_the_end},
    {0},
};
