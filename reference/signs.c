/* copysign, signbit, negative and abs. A sign is the sign bit, whatever the value. */
#include "reference/reference.h"

enum {
    X,
    Y,
};

static bool has_sign_bit(const oc_elements *e, int operand)
{
    return (e->operands[operand] & oc_sign_bit(e->dtype)) != 0;
}

static uint64_t magnitude_bits(const oc_elements *e)
{
    return e->operands[X] & ~oc_sign_bit(e->dtype);
}

/* signbit.float, signbit.integer */
static uint64_t is_negative(const oc_elements *e)
{
    return !oc_is_unsigned(e->dtype) && has_sign_bit(e, X);
}

const oc_reference_operation oc_reference_signbit = {.result = is_negative};

static uint64_t negated(const oc_elements *e)
{
    /* negative.sign, tensor.payload: only the sign bit changes. */
    if (oc_is_float(e->dtype))
        return e->operands[X] ^ oc_sign_bit(e->dtype);

    /* negative.integer: it wraps, so the most negative integer maps to itself. */
    return -e->operands[X];
}

/* negative.grad */
static uint64_t negated_dout(const oc_elements *e)
{
    return e->dout ^ oc_sign_bit(e->dtype);
}

const oc_reference_operation oc_reference_negative = {negated, .terms = {negated_dout}};

/* abs.sign, abs.integer, abs.bool */
static uint64_t absolute(const oc_elements *e)
{
    return is_negative(e) ? negated(e) : e->operands[X];
}

static uint64_t absolute_term(const oc_elements *e)
{
    /* abs.grad-edge */
    if (magnitude_bits(e) == 0 || magnitude_bits(e) > oc_infinity_bits(e->dtype))
        return 0;

    /* abs.grad */
    return is_negative(e) ? negated_dout(e) : e->dout;
}

const oc_reference_operation oc_reference_abs = {absolute, .terms = {absolute_term}};

static uint64_t with_sign(const oc_elements *e)
{
    /* copysign.integer: uint8 and bool have no sign to change. */
    if (oc_is_unsigned(e->dtype))
        return e->operands[X];

    /* copysign.sign, copysign.zero, copysign.nan, copysign.payload, copysign.integer-edge */
    return has_sign_bit(e, X) == has_sign_bit(e, Y) ? e->operands[X] : negated(e);
}

static uint64_t with_sign_term(const oc_elements *e)
{
    /* copysign.grad-edge, copysign.grad-bits */
    if (magnitude_bits(e) == 0)
        return 0;
    if (magnitude_bits(e) >= oc_infinity_bits(e->dtype))
        return oc_nan_bits(e->dtype);

    /* copysign.grad */
    return has_sign_bit(e, X) == has_sign_bit(e, Y) ? e->dout : negated_dout(e);
}

/* copysign.grad: dy is zeros. */
static uint64_t zero(const oc_elements *e)
{
    (void)e;
    return 0;
}

const oc_reference_operation oc_reference_copysign = {with_sign, .terms = {with_sign_term, zero}};
