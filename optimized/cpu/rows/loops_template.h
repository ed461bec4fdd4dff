/* The expressions on elements of BITS bits, which each instruction set compiles for itself. */

#define DEFINE_EXPRESSION(name, Result, Third, expression)                                         \
    DEFINE_KERNEL(SIZED(name), Result, element, Third, expression)
OC_EXPRESSIONS(DEFINE_EXPRESSION)
DEFINE_EXPRESSION(fill, element, element, k)

static void SIZED(move)(const oc_row *row, int64_t begin, int64_t end)
{
    if (row->out != row->in[0])
        SIZED(copy)(row, begin, end);
}

static inline void SIZED(take_one)(char *plain, char *indexed)
{
    *(element *)plain = *(element *)indexed;
}

/* The line is put together in registers. Single stores would queue behind the streamed ones. */
OC_INLINE void SIZED(take_line)(char *plain, char *base, const char *index, oc_steps steps)
{
    enum {
        LANES = VECTOR_BYTES / sizeof(UINT)
    };
    UINT __attribute__((vector_size(VECTOR_BYTES))) taken = {0};
#pragma GCC unroll 4
    for (int64_t at = 0; at < OC_LINE_BYTES; at += VECTOR_BYTES) {
#pragma GCC unroll 64
        for (int lane = 0; lane < LANES; lane++)
            taken[lane] = *(element *)indexed_at(base, index, at * 8 / BITS + lane, steps);
        stream_lines(plain + at, &taken, VECTOR_BYTES);
    }
}

static void SIZED(take_streamed)(const oc_indexed *m)
{
    for_each_index(m, (oc_visitor){BITS / 8, BITS / 8, SIZED(take_one), SIZED(take_line)});
}

#if BITS >= 32
static oc_extremes SIZED(find_extremes)(const void *indices, int64_t count, int64_t distance)
{
    enum {
        CHUNK = OC_CHUNK_BYTES / sizeof(INT)
    };
    const INT *given = indices;
    INT lows[CHUNK] = {0}, highs[CHUNK] = {0}, lowest = 0, highest = 0;
    for (; count > CHUNK; count -= CHUNK, given += CHUNK) {
        oc_ask_ahead(given, OC_CHUNK_BYTES, distance);
#pragma omp simd
        for (int i = 0; i < CHUNK; i++) {
            lows[i] = given[i] < lows[i] ? given[i] : lows[i];
            highs[i] = given[i] > highs[i] ? given[i] : highs[i];
        }
    }
    for (int i = 0; i < CHUNK; i++) {
        INT last = i < count ? given[i] : 0;
        lowest = (INT)oc_min(lowest, oc_min(lows[i], last));
        highest = (INT)oc_max(highest, oc_max(highs[i], last));
    }
    return (oc_extremes){lowest, highest};
}
#endif

#define LIST_EXPRESSION(name, ...) SIZED(name),
static const oc_width_loops SIZED(loops) = {
    .expressions = {OC_EXPRESSIONS(LIST_EXPRESSION)},
    .take_streamed = SIZED(take_streamed),
#if BITS >= 32
    .find_extremes = SIZED(find_extremes),
#endif
};

#undef BITS
