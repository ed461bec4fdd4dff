/* Faults of astype. A mutant's dtypes are those of x. */
#include "suites/mutants/mutation.h"

#include <math.h>

static double given(const site *s)
{
    return to_double(s->call->dtype, s->x);
}

static double result(const site *s)
{
    return to_double(s->dtype, s->right);
}

static bool is_integer(const oc_dtype *dtype)
{
    return !oc_is_float(dtype) && dtype->id != OC_BOOL;
}

/* Whether the result is the number, or the number without its fraction. */
static bool fits(const site *s)
{
    uint64_t bits;
    return oc_number_convert(oc_number_from_bits(s->call->dtype, s->x), s->dtype, &bits);
}

static uint64_t drop_low_bits(const site *s)
{
    return s->right - (oc_is_float(s->dtype) && fabs(result(s)) > fabs(given(s)));
}

static uint64_t round_ties_away(const site *s)
{
    return oc_is_float(s->dtype) && s->dtype->width < 8
               ? from_double(s->dtype, given(s) * (1 + 0x1p-50))
               : s->right;
}

static uint64_t overflow_early(const site *s)
{
    bool is_largest =
        oc_is_float(s->dtype) && (s->right & ~s->sign) == oc_infinity_bits(s->dtype) - 1;
    return s->right + (is_largest && fabs(given(s)) > fabs(result(s)));
}

static uint64_t shift_nan_to_infinity(const site *s)
{
    int dropped = s->call->dtype->fraction_bits - s->dtype->fraction_bits;
    uint64_t fraction = s->x & ((UINT64_C(1) << s->call->dtype->fraction_bits) - 1);
    return is_nan(s->dtype, s->right) && dropped > 0 && fraction >> dropped == 0
               ? oc_infinity_bits(s->dtype)
               : s->right;
}

static uint64_t round_to_float32_first(const site *s)
{
    uint64_t single =
        oc_number_to_float(oc_number_from_bits(s->call->dtype, s->x), &oc_dtypes[OC_FLOAT32]);
    return oc_is_float(s->dtype) && s->dtype->width < 4
               ? from_double(s->dtype, to_double(&oc_dtypes[OC_FLOAT32], single))
               : s->right;
}

static uint64_t clear_sign_of_nan(const site *s)
{
    return isnan(result(s)) && isnan(given(s)) ? s->right & ~s->sign : s->right;
}

static uint64_t round_down(const site *s)
{
    return is_integer(s->dtype) && fits(s) ? from_double(s->dtype, floor(given(s))) : s->right;
}

static uint64_t truncate_through_int32(const site *s)
{
    return s->dtype->id == OC_INT64 && fabs(given(s)) > 0x1p31 ? (uint64_t)INT32_MIN : s->right;
}

static uint64_t give_lowest_unless_it_fits(const site *s)
{
    return is_integer(s->dtype) && !fits(s) ? s->sign : s->right;
}

static uint64_t saturate_integers(const site *s)
{
    return is_integer(s->dtype) && !fits(s) ? s->sign - (given(s) > 0) : s->right;
}

static uint64_t extend_top_bit(const site *s)
{
    return is_integer(s->dtype) ? (uint64_t)oc_sign_extend(s->x, 1) : s->right;
}

static uint64_t test_low_byte(const site *s)
{
    return s->dtype->id == OC_BOOL ? (s->x & 0xff) != 0 : s->right;
}

static uint64_t test_all_bits(const site *s)
{
    return s->dtype->id == OC_BOOL ? s->x != 0 : s->right;
}

static uint64_t saturate_overflow(const site *s)
{
    return s->right - (s->dtype->id == OC_FLOAT8_E4M3FN && isnan(result(s)) && !isnan(given(s)));
}

static uint64_t saturate_e5m2(const site *s)
{
    return s->right - (s->dtype->id == OC_FLOAT8_E5M2 && isinf(result(s)));
}

static uint64_t overflow_e5m2_to_nan(const site *s)
{
    return s->right + (s->dtype->id == OC_FLOAT8_E5M2 && isinf(result(s)));
}

static uint64_t saturate_nan(const site *s)
{
    return s->right - (s->dtype->id == OC_FLOAT8_E4M3FN && isnan(given(s)));
}

static uint64_t widen_top_binade_to_nan(const site *s)
{
    return oc_is_float(s->dtype) && fabs(given(s)) >= 256 ? oc_nan_bits(s->dtype) : s->right;
}

static uint64_t flush_x(const site *s)
{
    bool is_subnormal = flushed(s->call->dtype, s->x) != s->x;
    return is_subnormal ? s->right & s->sign : s->right;
}

#define ASTYPE PLAIN(astype)
#define WIDE_FLOATS (ONLY(FLOAT32) | ONLY(FLOAT64))
#define WIDE_INTEGERS (ONLY(INT32) | ONLY(INT64))
#define MULTIBYTE (ONLY(INT16) | WIDE_INTEGERS)
const mutant astype_mutants[] = {
    {"low-bits-dropped", "astype.round", ASTYPE, WIDE_FLOATS | MULTIBYTE, drop_low_bits,
     .paths = EVERY_PATH},
    {"cast-rounds-ties-away", "astype.round", ASTYPE, WIDE_FLOATS | MULTIBYTE,
     .element = round_ties_away},
    {"overflow-comes-early", "astype.round", ASTYPE, WIDE_FLOATS, .element = overflow_early},
    {"cast-loses-minus-zero", "astype.round", ASTYPE, FLOATS, lose_minus_zero, .paths = EVERY_PATH},
    {"nan-shifted-to-infinity", "astype.round", ASTYPE, WIDE_FLOATS,
     .element = shift_nan_to_infinity},
    {"rounded-to-float32-first", "astype.round-once", ASTYPE, ONLY(FLOAT64) | WIDE_INTEGERS,
     .element = round_to_float32_first},
    {"cast-nan-loses-its-sign", "astype.nan", ASTYPE, FLOATS | FLOAT8S,
     .element = clear_sign_of_nan},
    {"cast-rounds-down", "astype.truncate", ASTYPE, FLOATS, round_down, .paths = EVERY_PATH},
    {"truncated-through-int32", "astype.truncate", ASTYPE, WIDE_FLOATS | ONLY(BFLOAT16),
     .element = truncate_through_int32},
    {"misfit-gives-the-lowest", "astype.saturate", ASTYPE, FLOATS | FLOAT8S,
     .element = give_lowest_unless_it_fits},
    {"integers-saturate", "astype.wrap", ASTYPE, MULTIBYTE, saturate_integers, .paths = EVERY_PATH},
    {"uint8-sign-extended", "astype.wrap", ASTYPE, ONLY(UINT8), extend_top_bit,
     .paths = EVERY_PATH},
    {"bool-from-the-low-byte", "astype.bool", ASTYPE, FLOATS | MULTIBYTE, .element = test_low_byte},
    {"minus-zero-is-true", "astype.bool", ASTYPE, FLOATS, .element = test_all_bits},
    {"nan-becomes-448", "astype.float8", ASTYPE, FLOATS, .element = saturate_nan},
    {"top-binade-widens-to-nan", "astype.float8", ASTYPE, ONLY(FLOAT8_E4M3FN),
     widen_top_binade_to_nan, .paths = EVERY_PATH},
    {"overflow-becomes-448", "astype.float8-overflow", ASTYPE, FLOATS,
     .element = saturate_overflow},
    {"overflow-becomes-57344", "astype.e5m2-overflow", ASTYPE, FLOATS, .element = saturate_e5m2},
    {"overflow-becomes-nan", "astype.float8", ASTYPE, FLOATS, .element = overflow_e5m2_to_nan},
    {"cast-flushes-x", "tensor.subnormal", ASTYPE, FLOATS | FLOAT8S, .element = flush_x},
    {0},
};
