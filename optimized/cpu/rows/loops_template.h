/* Plain loops for elements of BITS bits, which each instruction set compiles for itself. */

#define EVALUATE(results, first, count, Result, Third, expression)                                 \
    _Pragma("omp simd") for (int64_t i = 0; i < (count); i++)                                      \
    {                                                                                              \
        element a = as[(first) + i], b = bs[(first) + i];                                          \
        Third c = cs[(first) + i];                                                                 \
        (void)a, (void)b, (void)c, (void)k;                                                        \
        (results)[i] = (Result)(expression);                                                       \
    }

/* The results of a span stay in registers. Any other store would wait behind the streamed ones. */
#define DEFINE_LOOP(name, Result, Third, expression)                                               \
    static void SIZED(name##_loop)(void *out, const void *const in[], int64_t count,               \
                                   uint64_t constant)                                              \
    {                                                                                              \
        const element *as = in[0], *bs = in[1], k = (element)constant;                             \
        const Third *cs = in[2];                                                                   \
        EVALUATE((Result *)out, 0, count, Result, Third, expression)                               \
    }                                                                                              \
    static void SIZED(name##_streamed)(void *out, const void *const in[], int64_t count,           \
                                       uint64_t constant, const int64_t *distance)                 \
    {                                                                                              \
        const element *as = in[0], *bs = in[1], k = (element)constant;                             \
        const Third *cs = in[2];                                                                   \
        for (int64_t at = 0; at < count; at += OC_SPAN) {                                          \
            if (distance)                                                                          \
                oc_ask_ahead(as + at, OC_SPAN * sizeof *as, *distance);                            \
            if (distance && bs != as)                                                              \
                oc_ask_ahead(bs + at, OC_SPAN * sizeof *bs, *distance);                            \
            if (distance && (const void *)cs != as)                                                \
                oc_ask_ahead(cs + at, OC_SPAN * sizeof *cs, *distance);                            \
            _Alignas(OC_LINE_BYTES) Result span[OC_SPAN];                                          \
            EVALUATE(span, at, OC_SPAN, Result, Third, expression)                                 \
            stream_lines((Result *)out + at, span, sizeof span);                                   \
        }                                                                                          \
    }
OC_EXPRESSIONS(DEFINE_LOOP)
DEFINE_LOOP(copy_constant_sign, element, element, a ^ ((a ^ k) & SIGN))
DEFINE_LOOP(select_constant, element, uint8_t, c ? k : a)

#if BITS >= 32
static oc_extremes SIZED(find_extremes)(const void *indices, int64_t count)
{
    INT lowest = 0, highest = 0;
    for (int64_t i = 0; i < count; i++) {
        INT given = ((const INT *)indices)[i];
        lowest = given < lowest ? given : lowest;
        highest = given > highest ? given : highest;
    }
    return (oc_extremes){lowest, highest};
}
#endif

#define LOOPS(name)                                                                                \
    {                                                                                              \
        SIZED(name##_loop), SIZED(name##_streamed)                                                 \
    }
#define LIST_LOOP(name, ...) LOOPS(name),
static const oc_width_loops SIZED(loops) = {
    .expressions = {OC_EXPRESSIONS(LIST_LOOP)},
    .with_constant_b = {[OC_EXPRESSION_copy_sign] = LOOPS(copy_constant_sign),
                        [OC_EXPRESSION_select] = LOOPS(select_constant)},
#if BITS >= 32
    .find_extremes = SIZED(find_extremes),
#endif
};

#undef BITS
