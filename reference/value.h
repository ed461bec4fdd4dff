/* An element as a number. Floats are computed in double, and then rounded to their dtype. That
 * gives the correctly rounded sum, product or quotient, since double has over twice the precision
 * of each narrower float. */
#ifndef OC_REFERENCE_VALUE_H
#define OC_REFERENCE_VALUE_H

#include "core/bits.h"
#include "core/number.h"

#include <math.h>

static inline double real_of(const oc_dtype *dtype, uint64_t bits)
{
    double real;
    if (dtype->id != OC_FLOAT64)
        bits = oc_number_to_float(oc_number_from_bits(dtype, bits), &oc_dtypes[OC_FLOAT64]);
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline uint64_t rounded(const oc_dtype *dtype, double real)
{
    return oc_number_to_float(oc_number_from_double(real), dtype);
}

/* The bounded operations work in long double, and round once at the end. */
static inline uint64_t narrowed(const oc_dtype *dtype, long double wide)
{
    if (!isfinite(wide))
        return rounded(dtype, (double)wide);
    int exponent;
    long double scaled = frexpl(fabsl(wide), &exponent) * 0x1p63L;
    uint64_t kept = (uint64_t)(int64_t)scaled;

    /* The last bit stands for all that were dropped, so that they still break a tie. */
    oc_number number = {.negative = signbit(wide) != 0,
                        .significand = kept | (scaled != (long double)kept),
                        .exponent = exponent - 63};
    return oc_number_to_float(number, dtype);
}

static inline int64_t integer_of(const oc_dtype *dtype, uint64_t bits)
{
    return oc_is_unsigned(dtype) ? (int64_t)bits : oc_sign_extend(bits, dtype->width);
}

static inline bool is_a_nan(const oc_dtype *dtype, uint64_t bits)
{
    return oc_is_float(dtype) && (bits & ~oc_sign_bit(dtype)) > oc_infinity_bits(dtype);
}

/* An integer in the order of the elements. The zeros are equal, and every NaN is the greatest. */
static inline int64_t rank_of(const oc_dtype *dtype, uint64_t bits)
{
    if (!oc_is_float(dtype))
        return integer_of(dtype, bits);
    int64_t magnitude = (int64_t)(bits & ~oc_sign_bit(dtype));
    return is_a_nan(dtype, bits) ? INT64_MAX : bits & oc_sign_bit(dtype) ? -magnitude : magnitude;
}

#endif
