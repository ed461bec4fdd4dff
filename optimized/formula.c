#include "optimized/formula.h"

#define E(name) OC_EXPRESSION_##name

/* An input is an operand, counted from 1, or one of these. */
enum {
    UNUSED,
    DOUT = OC_MOST_OPERANDS + 1,
};

/* An operation's expression for each kind of dtype, and which operands are its a, b and c. */
static const struct {
    oc_expression of_floats, of_signed, of_unsigned;
    int inputs[OC_INPUTS];
} results[OC_OPERATION_COUNT] = {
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

/* It leaves out the inputs that a zero or a copy does not read. */
static oc_formula formula_of(const oc_call *call, oc_expression expression, const int inputs[],
                             uint64_t constant)
{
    oc_formula formula = {expression, .constant = constant};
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

static oc_formula formula_of_cast(const oc_call *call)
{
    static const int x[OC_INPUTS] = {1};
    const oc_dtype *from = oc_call_x(call)->dtype, *to = call->out.dtype;
    if (from != to && to->id == OC_BOOL) /* A float's sign does not make it true. */
        return formula_of(call, E(has_any_bit), x,
                          oc_is_float(from) ? oc_sign_bit(from) - 1 : UINT64_MAX);
    oc_formula formula = formula_of(call, E(copy), x, 0);
    formula.step_count = oc_cast_route(from, to, formula.steps);
    return formula;
}

oc_formula oc_formula_of_result(const oc_call *call)
{
    int id = call->signature->id;
    if (id == OC_ID_astype)
        return formula_of_cast(call);
    const oc_dtype *dtype = oc_call_x(call)->dtype;
    oc_expression expression = oc_is_float(dtype)      ? results[id].of_floats
                               : oc_is_unsigned(dtype) ? results[id].of_unsigned
                                                       : results[id].of_signed;
    return formula_of(call, expression, results[id].inputs, oc_sign_bit(dtype));
}

oc_formula oc_formula_of_terms(const oc_call *call, int which)
{
    int id = call->signature->id;
    return formula_of(call, gradients[id].terms[which], gradients[id].inputs,
                      oc_infinity_bits(call->out.dtype));
}
