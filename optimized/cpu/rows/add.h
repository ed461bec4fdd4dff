/* The add kernels, which each instruction set compiles for itself. No lane depends on another, so
 * the vector width cannot change a sum. */
#ifndef OC_CPU_ROWS_ADD_H
#define OC_CPU_ROWS_ADD_H

#include "optimized/cpu/rows/indexed.h"
#include "optimized/cpu/rows/spans.h"
#include "optimized/cpu/rows/template.h"

/* What a kernel that adds is made of. All three are inlined. */
typedef struct {
    plain_loop *term, *other;
    void (*add)(double *sums, const void *terms, int64_t count);
    int64_t width;
} adder;

OC_INLINE void add_span(const oc_row *row, feeds f, int64_t at, double *sums, adder by,
                        bool streams)
{
    span terms, other;
    char *out = (char *)row->out + at * by.width;
    by.term(terms.bytes, FEEDS_AT(f, at), SPAN, row->constant);
    by.other(streams ? other.bytes : out, FEEDS_AT(f, at), SPAN, row->constant);
    if (streams)
        stream_lines(out, other.bytes, SPAN * by.width);
    by.add(sums, terms.bytes, SPAN);
}

OC_INLINE void add_spans(const oc_row *row, feeds f, int64_t end, adder by, bool streams)
{
    _Static_assert((int)OC_LANES == (int)SPAN, "the lanes in registers are a span's");
    int64_t at = 0;
    if (row->lanes == OC_LANES) {
        double held[OC_LANES];
        memcpy(held, row->sums, sizeof held);
        for (; at + SPAN <= end; at += SPAN) {
            read_ahead(f, at, row->distance);
            add_span(row, f, at, held, by, streams);
        }
        memcpy(row->sums, held, sizeof held);
    }
    for (int64_t lane = 0, count; at < end; at += count, lane += count) {
        lane = lane == row->lanes ? 0 : lane;
        count = oc_min(SPAN, oc_min(row->lanes - lane, end - at));
        read_ahead(f, at, row->distance);
        if (count == SPAN) {
            add_span(row, f, at, row->sums + lane, by, streams);
            continue;
        }
        span terms;
        by.term(terms.bytes, FEEDS_AT(f, at), count, row->constant);
        by.other((char *)row->out + at * by.width, FEEDS_AT(f, at), count, row->constant);
        by.add(row->sums + lane, terms.bytes, count);
    }
}

#define ADD_TERMS(name, bits, term, other, Third)                                                  \
    static void add_##term##_##name(const oc_row *shared, int64_t begin, int64_t end)              \
    {                                                                                              \
        (void)begin;                                                                               \
        const oc_row row = *shared; /* A copy, which the stores cannot alias. */                   \
        const adder by = {term##_##bits##_loop, other##_##bits##_loop, add_##name, (bits) / 8};    \
        span repeats[OC_INPUTS];                                                                   \
        feeds f = feeds_of(&row, (bits) / 8, sizeof(Third), repeats);                              \
        if (row.stream)                                                                            \
            add_spans(&row, f, end, by, true);                                                     \
        else                                                                                       \
            add_spans(&row, f, end, by, false);                                                    \
    }
#define TERM_KERNEL(term, name) [OC_EXPRESSION_##term] = add_##term##_##name

/* Which NaN an addition yields depends on the order that the compiler gave its operands. */
static inline uint64_t bits_of_sum(double sum)
{
    return sum == sum ? oc_double_bits(sum) : OC_NAN_64;
}

/* Added to zero, a term loses a payload, and a zero its sign. */
#define SUM_OF_ONE(a, bits, infinity)                                                              \
    (((a) & (UINT##bits##_MAX >> 1)) > (infinity) ? (infinity) | (infinity) >> 1                   \
     : (a) & (UINT##bits##_MAX >> 1)              ? (a)                                            \
                                                  : 0)

/* `widened` is a double made from the bits `a`, and `rounded` the reverse. */
#define SUM_KERNELS(name, bits, infinity, widened, rounded)                                        \
    typedef element_##bits name##_bits;                                                            \
    static inline double widen_##name(name##_bits a)                                               \
    {                                                                                              \
        return widened;                                                                            \
    }                                                                                              \
    OC_INLINE void add_##name(double *sums, const void *terms, int64_t count)                      \
    {                                                                                              \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            sums[i] += widen_##name(((const name##_bits *)terms)[i]);                              \
        }                                                                                          \
    }                                                                                              \
    ADD_TERMS(name, bits, copysign_term, zero, name##_bits)                                        \
    ADD_TERMS(name, bits, keep, drop, uint8_t)                                                     \
    ADD_TERMS(name, bits, drop, keep, uint8_t)                                                     \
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
        for_each_index(m, (oc_visitor){(bits) / 8, sizeof(double), add_one_##name, NULL});         \
    }                                                                                              \
    DEFINE_KERNEL(round_##name, name##_bits, element_64, element_64,                               \
                  (a = bits_of_sum(oc_as_double(a)), rounded))                                     \
    DEFINE_KERNEL(round_alone_##name, name##_bits, name##_bits, name##_bits,                       \
                  SUM_OF_ONE(a, bits, infinity))                                                   \
    static const oc_sum_rows sums_##name = {add_##name,                                            \
                                            add_lines_##name,                                      \
                                            add_at_##name,                                         \
                                            round_##name,                                          \
                                            round_alone_##name,                                    \
                                            .add_terms = {TERM_KERNEL(copysign_term, name),        \
                                                          TERM_KERNEL(keep, name),                 \
                                                          TERM_KERNEL(drop, name)}};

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
