/* The expressions on elements of BITS bits, which each instruction set compiles for itself. */

#define DEFINE_EXPRESSION(name, Result, Third, expression)                                         \
    OC_INLINE Result SIZED(name##_of)(element a, element b, Third c, element k)                    \
    {                                                                                              \
        (void)a, (void)b, (void)c, (void)k;                                                        \
        return (Result)(expression);                                                               \
    }                                                                                              \
    OC_INLINE void SIZED(name##_loop)(void *out, const void *a, const void *b, const void *c,      \
                                      int64_t count, uint64_t k)                                   \
    {                                                                                              \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            ((Result *)out)[i] =                                                                   \
                SIZED(name##_of)(((const element *)a)[i], ((const element *)b)[i],                 \
                                 ((const Third *)c)[i], (element)k);                               \
        }                                                                                          \
    }                                                                                              \
    DEFINE_ROW_KERNEL(SIZED(name), SIZED(name##_loop), Result, element, Third)
OC_EXPRESSIONS(DEFINE_EXPRESSION)
DEFINE_EXPRESSION(fill, element, element, k)

static void SIZED(move)(const oc_row *row, int64_t begin, int64_t end)
{
    if (row->out != row->in[0])
        SIZED(copy)(row, begin, end);
}

#if BITS >= 32
static oc_extremes SIZED(find_extremes)(const void *indices, int64_t count, int64_t distance)
{
    enum {
        CHUNK = OC_CHUNK_BYTES / sizeof(INT)
    };
    const INT *given = indices;
    INT lows[CHUNK] = {0}, highs[CHUNK] = {0}, lowest = 0, highest = 0;
    int64_t i = 0;
    for (; i + CHUNK <= count; i += CHUNK) {
        oc_ask_ahead(given + i, OC_CHUNK_BYTES, distance);
#pragma omp simd
        for (int lane = 0; lane < CHUNK; lane++) {
            lows[lane] = given[i + lane] < lows[lane] ? given[i + lane] : lows[lane];
            highs[lane] = given[i + lane] > highs[lane] ? given[i + lane] : highs[lane];
        }
    }
    for (int lane = 0; lane < CHUNK; lane++) {
        lowest = lows[lane] < lowest ? lows[lane] : lowest;
        highest = highs[lane] > highest ? highs[lane] : highest;
    }
    for (; i < count; i++) {
        lowest = given[i] < lowest ? given[i] : lowest;
        highest = given[i] > highest ? given[i] : highest;
    }
    return (oc_extremes){lowest, highest};
}
#endif

#define LIST_EXPRESSION(name, ...) SIZED(name),
static const oc_width_loops SIZED(loops) = {
    .expressions = {OC_EXPRESSIONS(LIST_EXPRESSION)},
#if BITS >= 32
    .find_extremes = SIZED(find_extremes),
#endif
};

#undef BITS
