/* The add kernels, which each instruction set compiles for itself. No lane depends on another, so
 * the vector width cannot change a sum. */
#ifndef OC_CPU_ROWS_ADD_H
#define OC_CPU_ROWS_ADD_H

#include "optimized/cpu/rows/indexed.h"
#include "optimized/cpu/rows/spans.h"
#include "optimized/cpu/rows/template.h"

/* Adds `count` terms to as many sums, and writes the other gradient. */
typedef void adding_loop(double *sums, void *out, const void *a, const void *b, const void *c,
                         int64_t count, uint64_t constant);

OC_INLINE void add_span(const oc_row *row, feeds f, int64_t at, double *sums, int64_t width,
                        adding_loop *loop)
{
    span other;
    char *out = (char *)row->out + at * width;
    if (row->leads)
        oc_read_ahead(row->leads, at, SPAN);
    loop(sums, other.bytes, FEEDS_AT(f, at), SPAN, row->constant);
    if (row->stream)
        stream_lines(out, other.bytes, SPAN * width);
    else
        memcpy(out, other.bytes, (size_t)(SPAN * width));
}

OC_INLINE void add_spans(const oc_row *shared, feeds f, int64_t end, int64_t width,
                         adding_loop *loop)
{
    _Static_assert((int)OC_LANES == (int)SPAN, "the lanes in registers are a span's");
    const oc_row row = *shared; /* A copy, which the stores cannot alias. */
    int64_t at = 0;
    if (row.lanes == OC_LANES) {
        double held[OC_LANES];
        memcpy(held, row.sums, sizeof held);
        for (; at + SPAN <= end; at += SPAN)
            add_span(&row, f, at, held, width, loop);
        memcpy(row.sums, held, sizeof held);
    }
    for (int64_t lane = 0, count; at < end; at += count, lane += count) {
        lane = lane == row.lanes ? 0 : lane;
        count = oc_min(SPAN, oc_min(row.lanes - lane, end - at));
        if (count == SPAN)
            add_span(&row, f, at, row.sums + lane, width, loop);
        else
            loop(row.sums + lane, (char *)row.out + at * width, FEEDS_AT(f, at), count,
                 row.constant);
    }
}

#define ADD_TERMS(name, bits, term, other, Third)                                                  \
    OC_INLINE void add_##term##_loop_##name(double *sums, void *out, const void *as,               \
                                            const void *bs, const void *cs, int64_t count,         \
                                            uint64_t constant)                                     \
    {                                                                                              \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            element_##bits a = ((const element_##bits *)as)[i], k = (element_##bits)constant;      \
            element_##bits b = ((const element_##bits *)bs)[i];                                    \
            Third c = ((const Third *)cs)[i];                                                      \
            sums[i] += widen_##name(term##_of_##bits(a, b, c, k));                                 \
            ((element_##bits *)out)[i] = other##_of_##bits(a, b, c, k);                            \
        }                                                                                          \
    }                                                                                              \
    static void add_##term##_##name(const oc_row *row, int64_t begin, int64_t end)                 \
    {                                                                                              \
        (void)begin;                                                                               \
        span repeats[OC_INPUTS];                                                                   \
        add_spans(row, feeds_of(row, (bits) / 8, sizeof(Third), repeats), end, (bits) / 8,         \
                  add_##term##_loop_##name);                                                       \
    }

/* Which NaN an addition yields depends on the order that the compiler gave its operands. */
static inline uint64_t bits_of_sum(double sum)
{
    return sum == sum ? oc_double_bits(sum) : OC_NAN_64;
}

/* `widened` is a double made from the bits `a`, and `rounded` the reverse. */
#define SUM_KERNELS(name, bits, infinity, widened, rounded)                                        \
    typedef element_##bits name##_bits;                                                            \
    static inline double widen_##name(name##_bits a)                                               \
    {                                                                                              \
        return widened;                                                                            \
    }                                                                                              \
    ADD_TERMS(name, bits, copysign_term, zero, name##_bits)                                        \
    ADD_TERMS(name, bits, keep, drop, uint8_t)                                                     \
    ADD_TERMS(name, bits, drop, keep, uint8_t)                                                     \
    static inline void add_##name(double *sums, const void *terms, int64_t count)                  \
    {                                                                                              \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            sums[i] += widen_##name(((const name##_bits *)terms)[i]);                              \
        }                                                                                          \
    }                                                                                              \
    static void add_lines_##name(double *sums, const void *terms, const int32_t *positions,        \
                                 int64_t count)                                                    \
    {                                                                                              \
        const int64_t line = OC_LINE_BYTES / sizeof(name##_bits);                                  \
        for (int64_t i = 0; i < count; i++)                                                        \
            add_##name(sums + positions[i] * line, (const name##_bits *)terms + i * line, line);   \
    }                                                                                              \
    static inline void add_one_##name(char *term, char *sum)                                       \
    {                                                                                              \
        *(double *)sum += widen_##name(*(name##_bits *)term);                                      \
    }                                                                                              \
    static void add_at_##name(const oc_indexed *m)                                                 \
    {                                                                                              \
        for_each_index(m, sizeof(name##_bits), sizeof(double), add_one_##name);                    \
    }                                                                                              \
    static void round_##name(void *out, const double *sums, int64_t count)                         \
    {                                                                                              \
        for (int64_t i = 0; i < count; i++) {                                                      \
            uint64_t a = bits_of_sum(sums[i]);                                                     \
            ((name##_bits *)out)[i] = rounded;                                                     \
        }                                                                                          \
    }                                                                                              \
    static void round_alone_##name(void *out, const void *terms, int64_t count)                    \
    {                                                                                              \
        const name##_bits size = (name##_bits) ~(name##_bits)0 >> 1, infinite = infinity;          \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            name##_bits a = ((const name##_bits *)terms)[i];                                       \
            ((name##_bits *)out)[i] = (a & size) > infinite ? infinite | infinite >> 1             \
                                      : a & size            ? a                                    \
                                                            : 0;                                              \
        }                                                                                          \
    }                                                                                              \
    static const oc_sum_rows sums_##name = {                                                       \
        {[OC_EXPRESSION_copysign_term] = add_copysign_term_##name,                                 \
         [OC_EXPRESSION_keep] = add_keep_##name,                                                   \
         [OC_EXPRESSION_drop] = add_drop_##name},                                                  \
        add_##name,                                                                                \
        add_lines_##name,                                                                          \
        add_at_##name,                                                                             \
        round_##name,                                                                              \
        round_alone_##name};

SUM_KERNELS(float16, 16, 0x7c00, oc_as_float(oc_step_from_float16(a)),
            oc_step_to_float16(oc_double_to_odd_float(a)))
SUM_KERNELS(bfloat16, 16, 0x7f80, oc_as_float((uint32_t)a << 16),
            oc_step_to_bfloat16(oc_double_to_odd_float(a)))
SUM_KERNELS(float32, 32, OC_INFINITY_32, oc_as_float(a), oc_float_bits((float)oc_as_double(a)))
SUM_KERNELS(float64, 64, OC_INFINITY_64, oc_as_double(a), a)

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
