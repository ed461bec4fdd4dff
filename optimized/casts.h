/* The steps of astype, for the CPU and CUDA kernels. A cast widens to 32 bits, converts among the
 * dtypes of 32 and 64 bits, and narrows; it leaves out the steps that it does not need. A few usual
 * casts are one step of their own.
 *
 * They take and give bits, and need the default rounding mode. A NaN becomes the plain one of its
 * sign. A cast that would round twice first rounds "to odd": toward zero, with the last bit set if
 * anything was lost. The second rounding then gives what a single one would. */
#ifndef OC_OPTIMIZED_CASTS_H
#define OC_OPTIMIZED_CASTS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define OC_INLINE static __device__ __forceinline__
#else
#define OC_INLINE static inline __attribute__((always_inline))
#endif

#define OC_BIT_CAST(name, To, From)                                                                \
    OC_INLINE To name(From from)                                                                   \
    {                                                                                              \
        To to;                                                                                     \
        memcpy(&to, &from, sizeof to);                                                             \
        return to;                                                                                 \
    }
OC_BIT_CAST(oc_as_float, float, uint32_t)
OC_BIT_CAST(oc_float_bits, uint32_t, float)
OC_BIT_CAST(oc_as_double, double, uint64_t)
OC_BIT_CAST(oc_double_bits, uint64_t, double)

#define OC_SIGN_32 UINT32_C(0x80000000)
#define OC_INFINITY_32 UINT32_C(0x7f800000)
#define OC_NAN_32 UINT32_C(0x7fc00000)
#define OC_SIGN_64 (UINT64_C(1) << 63)
#define OC_INFINITY_64 (UINT64_C(0x7ff) << 52)
#define OC_NAN_64 (UINT64_C(0xfff) << 51)

/* A float with a narrower exponent than float32's. */
typedef struct {
    int bits, fraction_bits, bias;
    uint32_t overflow, nan; /* The first is infinity, if there is one. */
} oc_small_float;

#define OC_SMALL_FLOAT(name, ...)                                                                  \
    OC_INLINE oc_small_float name(void)                                                            \
    {                                                                                              \
        const oc_small_float format = {__VA_ARGS__};                                               \
        return format;                                                                             \
    }
OC_SMALL_FLOAT(oc_float16, 16, 10, 15, 0x7c00, 0x7e00)
OC_SMALL_FLOAT(oc_e4m3fn, 8, 3, 7, 0x7f, 0x7f)
OC_SMALL_FLOAT(oc_e5m2, 8, 2, 15, 0x7c, 0x7e)

OC_INLINE uint32_t oc_power_of_two(int exponent)
{
    return (uint32_t)(127 + exponent) << 23;
}

OC_INLINE uint32_t oc_widen_float(uint32_t a, oc_small_float f)
{
    int32_t size = (int32_t)(a & ((1U << (f.bits - 1)) - 1));
    float least = oc_as_float(oc_power_of_two(1 - f.bias - f.fraction_bits));
    uint32_t subnormal = oc_float_bits((float)size * least);
    uint32_t normal = ((uint32_t)size << (23 - f.fraction_bits)) + oc_power_of_two(-f.bias);
    uint32_t finite = size < 1 << f.fraction_bits ? subnormal : normal;
    uint32_t other =
        size == (int32_t)f.overflow && f.overflow != f.nan ? OC_INFINITY_32 : OC_NAN_32;
    return (a << (32 - f.bits) & OC_SIGN_32) | (size < (int32_t)f.overflow ? finite : other);
}

/* Drops the low bits, to nearest even. A carry out of the fraction raises the exponent. */
OC_INLINE uint32_t oc_round_off(uint32_t size, int count)
{
    return (size + (1U << (count - 1)) - 1 + (size >> count & 1)) >> count;
}

OC_INLINE uint32_t oc_narrow_float(uint32_t a, oc_small_float f)
{
    uint32_t size = a & ~OC_SIGN_32;
    /* The last place of this addend is the least subnormal, so the addition does the rounding. */
    uint32_t addend = oc_power_of_two(24 - f.bias - f.fraction_bits);
    uint32_t subnormal = oc_float_bits(oc_as_float(size) + oc_as_float(addend)) - addend;
    uint32_t normal = oc_round_off(size - oc_power_of_two(-f.bias), 23 - f.fraction_bits);
    normal = normal < f.overflow ? normal : f.overflow;
    uint32_t number = (int32_t)size < (int32_t)oc_power_of_two(1 - f.bias) ? subnormal : normal;
    return (a & OC_SIGN_32) >> (32 - f.bits) |
           ((int32_t)size > (int32_t)OC_INFINITY_32 ? f.nan : number);
}

OC_INLINE uint32_t oc_without_payload(uint32_t a)
{
    return (int32_t)(a & ~OC_SIGN_32) > (int32_t)OC_INFINITY_32 ? (a & OC_SIGN_32) | OC_NAN_32 : a;
}

OC_INLINE uint64_t oc_float_to_double(uint32_t a)
{
    double wide = oc_as_float(a);
    return (uint64_t)(a & OC_SIGN_32) << 32 | (wide != wide ? OC_NAN_64 : oc_double_bits(wide));
}

OC_INLINE uint32_t oc_double_to_float(uint64_t a)
{
    float narrow = (float)oc_as_double(a);
    return ((uint32_t)(a >> 32) & OC_SIGN_32) |
           (narrow != narrow ? OC_NAN_32 : oc_float_bits(narrow));
}

OC_INLINE uint32_t oc_double_to_odd_float(uint64_t a)
{
    uint32_t nearest = oc_double_to_float(a);
    double size = oc_as_double(a & ~OC_SIGN_64), rounded = oc_as_float(nearest & ~OC_SIGN_32);
    uint32_t is_above = rounded > size, is_below = rounded < size;
    return (nearest - is_above) | is_above | is_below;
}

/* By halves, because AVX2 converts no integers of 64 bits. Only the last addition rounds. */
OC_INLINE uint64_t oc_int64_to_double(uint64_t a)
{
    double high = oc_as_double(UINT64_C(0x45300000) << 32 | (a ^ OC_SIGN_64) >> 32);
    double low = oc_as_double(UINT64_C(0x43300000) << 32 | (a & UINT32_MAX));
    return oc_double_bits(high - (0x1p84 + 0x1p63 + 0x1p52) + low);
}

OC_INLINE uint64_t oc_int64_to_odd_double(uint64_t a)
{
    bool is_exact = (a + (UINT64_C(1) << 53)) >> 54 == 0;
    return oc_int64_to_double(is_exact ? a : (a | ((a & 0x7ff) + 0x7ff)) & ~UINT64_C(0x7ff));
}

OC_INLINE uint32_t oc_float_to_int32(uint32_t a)
{
    int32_t size = (int32_t)(a & ~OC_SIGN_32), limit = (int32_t)oc_power_of_two(31);
    uint32_t truncated = (uint32_t)(int32_t)oc_as_float(size < limit ? a : 0);
    return size < limit || size > (int32_t)OC_INFINITY_32 ? truncated : INT32_MAX + (a >> 31);
}

OC_INLINE uint32_t oc_double_to_int32(uint64_t a)
{
    double value = oc_as_double(a);
    value = value == value ? value : 0;
    value = value < INT32_MAX ? value : INT32_MAX;
    return (uint32_t)(int32_t)(value > INT32_MIN ? value : INT32_MIN);
}

OC_INLINE uint64_t oc_double_to_int64(uint64_t a)
{
    int64_t size = (int64_t)(a & ~OC_SIGN_64), shift = 1023 + 63 - (size >> 52);
    uint64_t whole = shift < 64 ? (a << 11 | OC_SIGN_64) >> (shift & 63) : 0, negative = a >> 63;
    uint64_t beyond = size > (int64_t)OC_INFINITY_64 ? 0 : INT64_MAX + negative;
    return shift > 0 ? (whole ^ (0 - negative)) + negative : beyond;
}

OC_INLINE int32_t oc_clamp(uint32_t a, int32_t lowest, int32_t highest)
{
    int32_t value = (int32_t)a < highest ? (int32_t)a : highest;
    return value > lowest ? value : lowest;
}

/* X(name, the bits of a, the bits of the result, the expression) */
#define OC_CAST_STEPS(X)                                                                           \
    X(from_uint8, 8, 32, a)                                                                        \
    X(from_int8, 8, 32, (int8_t)a)                                                                 \
    X(from_int16, 16, 32, (int16_t)a)                                                              \
    X(from_float16, 16, 32, oc_widen_float(a, oc_float16()))                                       \
    X(from_bfloat16, 16, 32, oc_without_payload((uint32_t)a << 16))                                \
    X(from_e4m3fn, 8, 32, oc_widen_float(a, oc_e4m3fn()))                                          \
    X(from_e5m2, 8, 32, oc_widen_float(a, oc_e5m2()))                                              \
    X(int32_to_int64, 32, 64, (int32_t)a)                                                          \
    X(int32_to_float, 32, 32, oc_float_bits((float)(int32_t)a))                                    \
    X(int32_to_odd_float, 32, 32, oc_double_to_odd_float(oc_double_bits((int32_t)a)))              \
    X(int32_to_double, 32, 64, oc_double_bits((int32_t)a))                                         \
    X(int64_to_int32, 64, 32, a)                                                                   \
    X(int64_to_float, 64, 32, oc_float_bits((float)oc_as_double(oc_int64_to_odd_double(a))))       \
    X(int64_to_odd_float, 64, 32, oc_double_to_odd_float(oc_int64_to_odd_double(a)))               \
    X(int64_to_double, 64, 64, oc_int64_to_double(a))                                              \
    X(float_to_uint8, 32, 8, oc_clamp(oc_float_to_int32(a), 0, UINT8_MAX))                         \
    X(float_to_int8, 32, 8, oc_clamp(oc_float_to_int32(a), INT8_MIN, INT8_MAX))                    \
    X(float_to_int32, 32, 32, oc_float_to_int32(a))                                                \
    X(float_to_int64, 32, 64, oc_double_to_int64(oc_float_to_double(a)))                           \
    X(float_to_double, 32, 64, oc_float_to_double(a))                                              \
    X(double_to_int32, 64, 32, oc_double_to_int32(a))                                              \
    X(double_to_int64, 64, 64, oc_double_to_int64(a))                                              \
    X(double_to_float, 64, 32, oc_double_to_float(a))                                              \
    X(double_to_odd_float, 64, 32, oc_double_to_odd_float(a))                                      \
    X(wrap_to_8, 32, 8, a)                                                                         \
    X(wrap_to_16, 32, 16, a)                                                                       \
    X(clamp_to_uint8, 32, 8, oc_clamp(a, 0, UINT8_MAX))                                            \
    X(clamp_to_int8, 32, 8, oc_clamp(a, INT8_MIN, INT8_MAX))                                       \
    X(clamp_to_int16, 32, 16, oc_clamp(a, INT16_MIN, INT16_MAX))                                   \
    X(to_float16, 32, 16, oc_narrow_float(a, oc_float16()))                                        \
    X(to_bfloat16, 32, 16, oc_round_off(oc_without_payload(a), 16))                                \
    X(to_e4m3fn, 32, 8, oc_narrow_float(a, oc_e4m3fn()))                                           \
    X(to_e5m2, 32, 8, oc_narrow_float(a, oc_e5m2()))                                               \
    X(uint8_to_float, 8, 32, oc_float_bits(a))                                                     \
    X(int8_to_float, 8, 32, oc_float_bits((int8_t)a))                                              \
    X(bfloat16_to_e4m3fn, 16, 8, oc_narrow_float((uint32_t)a << 16, oc_e4m3fn()))                  \
    X(bfloat16_to_e5m2, 16, 8, oc_narrow_float((uint32_t)a << 16, oc_e5m2()))

#define OC_NUMBER_CAST_STEP(name, ...) OC_STEP_##name,
typedef enum {
    OC_NO_STEP,
    OC_CAST_STEPS(OC_NUMBER_CAST_STEP) OC_STEP_COUNT
} oc_cast_step;

#define OC_DEFINE_CAST_STEP(name, from, to, expression)                                            \
    OC_INLINE uint##to##_t oc_step_##name(uint##from##_t a)                                        \
    {                                                                                              \
        return (uint##to##_t)(expression);                                                         \
    }
OC_CAST_STEPS(OC_DEFINE_CAST_STEP)

#endif
