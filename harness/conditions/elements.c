#include "harness/conditions/elements.h"

#include "harness/conditions/vocabulary.h"

static uint64_t with_sign(const element_type *type, uint64_t size, bool negative)
{
    if (type->fraction_bits)
        return size | (negative ? element_sign_bit(type) : 0);
    return element_from_integer(type,
                                negative && type->code == kDLInt ? -(int64_t)size : (int64_t)size);
}

uint64_t quarters(const element_type *type, int64_t count)
{
    return count ? element_from_integer(type, count) - (UINT64_C(2) << type->fraction_bits) : 0;
}

uint64_t ordinary_element(const element_type *type, bool small, int64_t position, uint64_t noise,
                          bool negative)
{
    static const int64_t small_sizes[] = {2, 7, 11, 3, 9, 5, 10};
    int64_t small_size = small_sizes[position % (int64_t)COUNT_OF(small_sizes)];
    uint64_t walk = (uint64_t)position * 37;
    if (type->code == OC_DL_BOOL)
        return negative;
    if (small)
        return with_sign(type,
                         type->fraction_bits ? quarters(type, small_size) : (uint64_t)small_size,
                         negative);
    if (type->fraction_bits) {
        /* In [1/16, 16), with every fraction bit in use. */
        uint64_t least = quarters(type, 1) - (UINT64_C(2) << type->fraction_bits);
        uint64_t range = UINT64_C(8) << type->fraction_bits;
        return with_sign(type, least + (noise % range / 128 * 128 + walk % 128) % range, negative);
    }
    uint64_t blocks = (uint64_t)smaller(element_highest(type), (1 << 23) - 1) / 128 + 1;
    return with_sign(type, noise % blocks * 128 + 8 + walk % 113, negative);
}

static uint64_t hard_float(const element_type *type, int values, uint64_t noise)
{
    uint64_t unit = UINT64_C(1) << type->fraction_bits, infinity = element_overflow(type);
    const uint64_t fractions[] = {1, unit - 1, unit / 2 + 1, 1 + noise / 4 % (unit / 2 - 1)};
    uint64_t fraction = fractions[noise % COUNT_OF(fractions)];
    switch (values) {
    case EXTREME:
        return (noise >> 32 & 1 ? unit : infinity - unit) + fraction;
    case SUBNORMAL:
        return fraction;
    case INFINITE:
        return infinity;
    case PLAIN_NAN:
        return infinity | unit / 2;
    case PAYLOAD:
        return infinity + (noise & QUIET_NOISE ? fraction | unit / 2 : fraction % (unit / 2));
    default:
        return 0;
    }
}

uint64_t hard_element(const element_type *type, int values, uint64_t noise, bool negative)
{
    if (type->fraction_bits)
        return with_sign(type, hard_float(type, values, noise), negative);
    if (values != EXTREME)
        return values == LOWEST ? element_sign_bit(type) : 0;
    /* No narrower integer holds them, nor float32, nor in int64 any float. */
    int64_t highest = element_highest(type);
    const int64_t sizes[] = {highest, highest - 2, (1 << 24) + 1, (INT64_C(1) << 32) + 1,
                             (INT64_C(1) << 53) + 1};
    return with_sign(type,
                     (uint64_t)sizes[noise % (type->width == 8   ? 5
                                              : type->width == 4 ? 3
                                                                 : 2)],
                     negative);
}

uint64_t castable(const element_type *type, uint64_t bits, const element_type *to, bool is_tie)
{
    if (!type->fraction_bits)
        return to->fraction_bits && to->width == 1 && type->width > 1
                   ? element_from_integer(type, element_integer(type, bits) % 128)
                   : bits;
    int lost = to->fraction_bits ? type->fraction_bits - to->fraction_bits : 0;
    if (is_tie && lost > 0)
        return bits >> lost << lost | UINT64_C(1) << (lost - 1);
    int kept = !to->fraction_bits || to->width > 2 ? 64 : to->width == 2 ? 23 : 10;
    uint64_t dropped = (UINT64_C(1) << larger(0, type->fraction_bits - kept)) - 1;
    return bits & ~dropped & ~(to->code == kDLUInt ? element_sign_bit(type) : 0);
}

uint64_t distinct_element(const element_type *type, bool negative)
{
    if (type->code == OC_DL_BOOL)
        return negative;
    int64_t size = type->fraction_bits ? 42 : type->code == kDLUInt && negative ? 5 : 7;
    return with_sign(type, element_from_integer(type, size), negative);
}
