/* The add kernels, which each instruction set compiles for itself. No lane depends on another, so
 * the vector width cannot change a sum. */
#ifndef OC_CPU_ROWS_ADD_H
#define OC_CPU_ROWS_ADD_H

#include "optimized/cpu/rows/rows.h"

#include <string.h>

static inline float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double widen_float16(const void *terms, int64_t i)
{
    uint32_t bits = ((const uint16_t *)terms)[i], magnitude = bits & 0x7fff;
    uint32_t non_finite = magnitude >= 0x7c00 ? 0x7f800000 : 0;
    /* Aligned with float32's fields, the exponent falls short by the difference of the biases. */
    return float_from_bits((bits & 0x8000) << 16 | magnitude << 13 | non_finite) * 0x1p112F;
}

static inline double widen_bfloat16(const void *terms, int64_t i)
{
    return float_from_bits((uint32_t)((const uint16_t *)terms)[i] << 16);
}

static inline double widen_float32(const void *terms, int64_t i)
{
    return ((const float *)terms)[i];
}

static inline double widen_float64(const void *terms, int64_t i)
{
    return ((const double *)terms)[i];
}

static inline void add_widened(double *sums, int64_t lanes, const void *terms, int64_t count,
                               double (*widen)(const void *, int64_t))
{
    int64_t start = 0;
    if (lanes == OC_LANES) {
        double held[OC_LANES];
        memcpy(held, sums, sizeof held);
        for (; start + OC_LANES <= count; start += OC_LANES)
#pragma GCC unroll 64
            for (int lane = 0; lane < OC_LANES; lane++)
                held[lane] += widen(terms, start + lane);
        memcpy(sums, held, sizeof held);
    }
    for (; start < count; start += lanes) {
        int64_t used = count - start < lanes ? count - start : lanes;
#pragma omp simd
        for (int64_t lane = 0; lane < used; lane++)
            sums[lane] += widen(terms, start + lane);
    }
}

static void add_float16(double *sums, int64_t lanes, const void *terms, int64_t count)
{
    add_widened(sums, lanes, terms, count, widen_float16);
}

static void add_bfloat16(double *sums, int64_t lanes, const void *terms, int64_t count)
{
    add_widened(sums, lanes, terms, count, widen_bfloat16);
}

static void add_float32(double *sums, int64_t lanes, const void *terms, int64_t count)
{
    add_widened(sums, lanes, terms, count, widen_float32);
}

static void add_float64(double *sums, int64_t lanes, const void *terms, int64_t count)
{
    add_widened(sums, lanes, terms, count, widen_float64);
}

static double fold(const double sums[OC_LANES])
{
    double rest[OC_LANES / 2];
    for (int lane = 0; lane < OC_LANES / 2; lane++)
        rest[lane] = sums[lane] + sums[lane + OC_LANES / 2];
#pragma GCC unroll 5
    for (int half = OC_LANES / 4; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            rest[lane] += rest[lane + half];
    return rest[0];
}

#define ADD_KERNELS                                                                                \
    {                                                                                              \
        [OC_FLOAT16] = add_float16, [OC_BFLOAT16] = add_bfloat16, [OC_FLOAT32] = add_float32,      \
        [OC_FLOAT64] = add_float64                                                                 \
    }

#endif
