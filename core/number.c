#include "core/number.h"

#include "core/bits.h"

#include <inttypes.h>
#include <stdio.h>

/* The smallest subnormal is 2 to this power. */
static int least_exponent(const oc_dtype *dtype)
{
    int bias = (int)(oc_infinity_bits(dtype) >> (dtype->fraction_bits + 1));
    return 1 - bias - dtype->fraction_bits;
}

/* The first magnitude that is not finite. */
static uint64_t overflow_bits(const oc_dtype *dtype)
{
    return oc_has_infinity(dtype) ? oc_infinity_bits(dtype) : oc_nan_bits(dtype);
}

static oc_number from_float_bits(const oc_dtype *dtype, uint64_t bits)
{
    uint64_t implicit_bit = UINT64_C(1) << dtype->fraction_bits;
    uint64_t exponent_field = bits & oc_infinity_bits(dtype);
    oc_number number = {.negative = (bits & oc_sign_bit(dtype)) != 0,
                        .significand = bits & (implicit_bit - 1),
                        .exponent = least_exponent(dtype)};
    if ((bits & ~oc_sign_bit(dtype)) >= overflow_bits(dtype)) {
        number.kind = number.significand ? OC_NAN : OC_INFINITE;
    } else if (exponent_field != 0) {
        number.significand |= implicit_bit;
        number.exponent += (int)(exponent_field >> dtype->fraction_bits) - 1;
    }
    return number;
}

static oc_number from_integer(int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    return (oc_number){.negative = value < 0, .significand = magnitude};
}

oc_number oc_number_from_bits(const oc_dtype *dtype, uint64_t bits)
{
    if (oc_is_float(dtype))
        return from_float_bits(dtype, bits);
    return from_integer(oc_is_unsigned(dtype) ? (int64_t)bits : oc_sign_extend(bits, dtype->width));
}

oc_number oc_number_from_double(double value)
{
    return from_float_bits(&oc_dtypes[OC_FLOAT64], oc_load_bits(&value, sizeof value));
}

oc_number oc_number_from_operand(oc_operand operand)
{
    if (operand.kind == OC_OPERAND_FLOAT)
        return oc_number_from_double(operand.as.real);
    return from_integer(operand.kind == OC_OPERAND_BOOL ? operand.as.boolean : operand.as.integer);
}

/* value / 2^shift, to nearest even. A negative shift must not overflow. */
static uint64_t shift_and_round(uint64_t value, int shift)
{
    if (shift <= 0)
        return value << -shift;
    if (shift > 64)
        return 0;
    uint64_t half = UINT64_C(1) << (shift - 1);
    uint64_t kept = value >> (shift - 1) >> 1;
    uint64_t dropped = value & (2 * half - 1);
    return kept + (dropped > half || (dropped == half && (kept & 1)));
}

static uint64_t rounded_magnitude(oc_number number, const oc_dtype *dtype)
{
    uint64_t overflow = overflow_bits(dtype);
    if (number.kind != OC_FINITE)
        return number.kind == OC_NAN ? oc_nan_bits(dtype) : overflow;
    if (number.significand == 0)
        return 0;

    int leading_exponent = number.exponent + 63 - __builtin_clzll(number.significand);
    int binade = leading_exponent - dtype->fraction_bits - least_exponent(dtype);
    if (binade < 0)
        binade = 0;
    if ((uint64_t)binade >= overflow >> dtype->fraction_bits)
        return overflow;

    /* The leading bit, and any carry out of the rounding, add to the exponent field. */
    int shift = least_exponent(dtype) + binade - number.exponent;
    uint64_t bits =
        ((uint64_t)binade << dtype->fraction_bits) + shift_and_round(number.significand, shift);
    return bits < overflow ? bits : overflow;
}

uint64_t oc_number_to_float(oc_number number, const oc_dtype *dtype)
{
    return rounded_magnitude(number, dtype) | (number.negative ? oc_sign_bit(dtype) : 0);
}

static bool to_integer(oc_number number, const oc_dtype *dtype, uint64_t *bits)
{
    if (number.kind != OC_FINITE)
        return false;
    uint64_t magnitude = 0;
    if (number.significand != 0 && number.exponent >= 0) {
        if (number.exponent > __builtin_clzll(number.significand))
            return false;
        magnitude = number.significand << number.exponent;
    } else if (number.exponent < 0 && number.exponent > -64) {
        magnitude = number.significand >> -number.exponent;
    }

    uint64_t all_ones = 2 * oc_sign_bit(dtype) - 1;
    uint64_t most_positive = oc_is_unsigned(dtype) ? all_ones : oc_sign_bit(dtype) - 1;
    uint64_t most_negative = oc_is_unsigned(dtype) ? 0 : oc_sign_bit(dtype);
    *bits = (number.negative ? -magnitude : magnitude) & all_ones;
    return magnitude <= (number.negative ? most_negative : most_positive);
}

bool oc_number_convert(oc_number number, const oc_dtype *dtype, uint64_t *bits)
{
    if (oc_is_float(dtype))
        *bits = oc_number_to_float(number, dtype);
    else if (dtype->id == OC_BOOL)
        *bits = number.kind != OC_FINITE || number.significand != 0;
    else
        return to_integer(number, dtype, bits);
    return true;
}

oc_number_text oc_number_format(oc_number number)
{
    oc_number_text result;
    if (number.kind == OC_FINITE && number.exponent == 0) {
        snprintf(result.text, sizeof result.text, "%s%" PRIu64, number.negative ? "-" : "",
                 number.significand);
    } else {
        double value;
        oc_store_bits(&value, sizeof value, oc_number_to_float(number, &oc_dtypes[OC_FLOAT64]));
        snprintf(result.text, sizeof result.text, "%.17g", value);
    }
    return result;
}
