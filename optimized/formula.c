#include "optimized/formula.h"

#define E(name) OC_EXPRESSION_##name
#define S(name) OC_STEP_##name

/* An input is an operand, counted from 1, or one of these. */
enum {
    UNUSED,
    DOUT = OC_MOST_OPERANDS + 1,
};

static const struct {
    oc_expression of_floats, of_signed, of_unsigned;
    int inputs[OC_INPUTS];
} formulas[OC_OPERATION_COUNT] = {
    [OC_ID_copysign] = {E(copy_sign), E(match_sign), E(copy), {1, 2}},
    [OC_ID_signbit] = {E(has_any_bit), E(has_any_bit), E(zero), {1}},
    [OC_ID_negative] = {E(flip_sign), E(negate), E(negate), {1}},
    [OC_ID_abs] = {E(clear_sign), E(absolute), E(copy), {1}},
    [OC_ID_where] = {E(select), E(select), E(select), {3, 2, 1}},
    [OC_ID_masked_fill] = {E(select), E(select), E(select), {1, 3, 2}},
};

#define GRADIENT(name, first, second, ...) [OC_ID_##name] = {{E(first), E(second)}, {__VA_ARGS__}},
static const struct {
    oc_expression terms[OC_MOST_GRADIENTS];
    int inputs[OC_INPUTS];
} gradients[OC_OPERATION_COUNT] = {OC_GRADIENTS(GRADIENT)};

static oc_formula with_inputs(const oc_call *call, oc_expression expression, const int inputs[])
{
    oc_formula formula = {.expression = expression};
    int used = expression == E(zero) ? 0 : expression == E(copy) ? 1 : OC_INPUTS;
    for (int i = 0; i < used; i++) {
        if (inputs[i] == DOUT) {
            formula.inputs[i] = &call->out;
        } else if (inputs[i] != UNUSED) {
            formula.inputs[i] = &call->operands[inputs[i] - 1];
            formula.is_number[i] = call->is_number[inputs[i] - 1];
        }
    }
    return formula;
}

/* How each dtype comes from and goes to one of 32 or 64 bits. */
static const struct {
    oc_dtype_id wide;
    oc_cast_step widen, narrow, clamp;
} routes[OC_CAST_DTYPE_COUNT] = {
    [OC_BOOL] = {OC_INT32, .widen = S(from_uint8)},
    [OC_UINT8] = {OC_INT32, S(from_uint8), S(wrap_to_8), S(clamp_to_uint8)},
    [OC_INT8] = {OC_INT32, S(from_int8), S(wrap_to_8), S(clamp_to_int8)},
    [OC_INT16] = {OC_INT32, S(from_int16), S(wrap_to_16), S(clamp_to_int16)},
    [OC_INT32] = {.wide = OC_INT32},
    [OC_INT64] = {.wide = OC_INT64},
    [OC_FLOAT16] = {OC_FLOAT32, S(from_float16), .narrow = S(to_float16)},
    [OC_BFLOAT16] = {OC_FLOAT32, S(from_bfloat16), .narrow = S(to_bfloat16)},
    [OC_FLOAT32] = {.wide = OC_FLOAT32},
    [OC_FLOAT64] = {.wide = OC_FLOAT64},
    [OC_FLOAT8_E4M3FN] = {OC_FLOAT32, S(from_e4m3fn), .narrow = S(to_e4m3fn)},
    [OC_FLOAT8_E5M2] = {OC_FLOAT32, S(from_e5m2), .narrow = S(to_e5m2)},
};

static const oc_cast_step conversions[OC_DTYPE_COUNT][OC_CAST_DTYPE_COUNT] = {
    [OC_INT32] = {[OC_INT64] = S(int32_to_int64),
                  [OC_FLOAT32] = S(int32_to_float),
                  [OC_FLOAT64] = S(int32_to_double)},
    [OC_INT64] = {[OC_INT32] = S(int64_to_int32),
                  [OC_FLOAT32] = S(int64_to_float),
                  [OC_FLOAT64] = S(int64_to_double)},
    [OC_FLOAT32] = {[OC_UINT8] = S(float_to_uint8),
                    [OC_INT8] = S(float_to_int8),
                    [OC_INT32] = S(float_to_int32),
                    [OC_INT64] = S(float_to_int64),
                    [OC_FLOAT64] = S(float_to_double)},
    [OC_FLOAT64] = {[OC_INT32] = S(double_to_int32),
                    [OC_INT64] = S(double_to_int64),
                    [OC_FLOAT32] = S(double_to_float)},
};

/* For the dtypes that float32 does not hold, on their way to a narrower float. */
static const oc_cast_step to_odd_float[OC_CAST_DTYPE_COUNT] = {
    [OC_INT32] = S(int32_to_odd_float),
    [OC_INT64] = S(int64_to_odd_float),
    [OC_FLOAT64] = S(double_to_odd_float),
};

static oc_formula cast(const oc_call *call)
{
    const oc_dtype *from = oc_call_x(call)->dtype, *to = call->out.dtype;
    oc_formula formula = with_inputs(call, E(copy), (const int[]){1});
    if (from != to && to->id == OC_BOOL) {
        formula.expression = E(has_any_bit);
        formula.constant = oc_is_float(from) ? oc_sign_bit(from) - 1 : UINT64_MAX;
        return formula;
    }
    if (from == to || (from->width == to->width && !oc_is_float(from) && !oc_is_float(to)))
        return formula;
    bool rounds_twice = oc_is_float(to) && to->width < 4 && to_odd_float[from->id];
    bool saturates = oc_is_float(from) && !oc_is_float(to);
    const oc_cast_step *from_wide = conversions[routes[from->id].wide];
    const oc_cast_step steps[OC_MOST_STEPS] = {routes[from->id].widen,
                                               from_wide[to->id] ? from_wide[to->id]
                                               : rounds_twice    ? to_odd_float[from->id]
                                                                 : from_wide[routes[to->id].wide],
                                               from_wide[to->id] ? OC_NO_STEP
                                               : saturates       ? routes[to->id].clamp
                                                                 : routes[to->id].narrow};
    for (int i = 0; i < OC_MOST_STEPS; i++)
        if (steps[i] != OC_NO_STEP)
            formula.steps[formula.step_count++] = steps[i];
    return formula;
}

oc_formula oc_formula_of_result(const oc_call *call)
{
    int id = call->signature->id;
    if (id == OC_ID_astype)
        return cast(call);
    const oc_dtype *dtype = oc_call_x(call)->dtype;
    oc_formula formula = with_inputs(call,
                                     oc_is_float(dtype)      ? formulas[id].of_floats
                                     : oc_is_unsigned(dtype) ? formulas[id].of_unsigned
                                                             : formulas[id].of_signed,
                                     formulas[id].inputs);
    formula.constant = oc_sign_bit(dtype);
    return formula;
}

oc_formula oc_formula_of_terms(const oc_call *call, int which)
{
    int id = call->signature->id;
    oc_formula formula = with_inputs(call, gradients[id].terms[which], gradients[id].inputs);
    formula.constant = oc_infinity_bits(call->out.dtype);
    return formula;
}
