/* The add kernels, which each instruction set compiles for itself. No lane depends on another, so
 * the vector width cannot change a sum. */
#ifndef OC_CPU_ROWS_ADD_H
#define OC_CPU_ROWS_ADD_H

#include "optimized/cpu/rows/indexed.h"
#include "optimized/cpu/rows/template.h"

OC_INLINE void add_widened(double *sums, int64_t lanes, const void *terms, int64_t count,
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

/* Which NaN an addition yields depends on the order that the compiler gave its operands. */
static inline uint64_t bits_of_sum(double sum)
{
    return sum == sum ? oc_double_bits(sum) : OC_NAN_64;
}

/* `widened` is a double made from the bits `a`, and `rounded` the reverse. */
#define SUM_KERNELS(name, Bits, infinity, widened, rounded)                                        \
    static inline double widen_##name(const void *terms, int64_t i)                                \
    {                                                                                              \
        Bits a = ((const Bits *)terms)[i];                                                         \
        return widened;                                                                            \
    }                                                                                              \
    static void add_##name(double *sums, int64_t lanes, const void *terms, int64_t count)          \
    {                                                                                              \
        add_widened(sums, lanes, terms, count, widen_##name);                                      \
    }                                                                                              \
    static inline void add_one_##name(char *term, char *sum)                                       \
    {                                                                                              \
        *(double *)sum += widen_##name(term, 0);                                                   \
    }                                                                                              \
    static void add_at_##name(const oc_indexed *m)                                                 \
    {                                                                                              \
        for_each_index(m, sizeof(Bits), sizeof(double), add_one_##name);                           \
    }                                                                                              \
    static void round_##name(void *out, const double *sums, int64_t count)                         \
    {                                                                                              \
        for (int64_t i = 0; i < count; i++) {                                                      \
            uint64_t a = bits_of_sum(sums[i]);                                                     \
            ((Bits *)out)[i] = rounded;                                                            \
        }                                                                                          \
    }                                                                                              \
    static void round_alone_##name(void *out, const void *terms, int64_t count)                    \
    {                                                                                              \
        const Bits size = (Bits) ~(Bits)0 >> 1, infinite = infinity;                               \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            Bits a = ((const Bits *)terms)[i];                                                     \
            ((Bits *)out)[i] = (a & size) > infinite ? infinite | infinite >> 1                    \
                               : a & size            ? a                                           \
                                                     : 0;                                                     \
        }                                                                                          \
    }                                                                                              \
    static const oc_sum_rows sums_##name = {add_##name, add_at_##name, round_##name,               \
                                            round_alone_##name};

SUM_KERNELS(float16, element_16, 0x7c00, oc_as_float(oc_step_from_float16(a)),
            oc_step_to_float16(oc_double_to_odd_float(a)))
SUM_KERNELS(bfloat16, element_16, 0x7f80, oc_as_float((uint32_t)a << 16),
            oc_step_to_bfloat16(oc_double_to_odd_float(a)))
SUM_KERNELS(float32, element_32, OC_INFINITY_32, oc_as_float(a),
            oc_float_bits((float)oc_as_double(a)))
SUM_KERNELS(float64, element_64, OC_INFINITY_64, oc_as_double(a), a)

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

#endif
