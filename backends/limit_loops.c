#include "backends/limit_loops.h"

#include "harness/base/base.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    MOST_PLACES = 4,
    PIECE_LINES = (2 << 20) / LINE_BYTES, /* What a thread takes at a time. */
    FRACTION_BITS = 20,
};

typedef struct {
    bool alone;  /* On one thread. */
    bool stream; /* Stores go past the cache. */
    int places;  /* How many parts of each range are under way at once. */
    int step;    /* The lines of the longest range that are taken at a time. */
    int ahead;   /* How many lines ahead it asks for what it will read, if at all. */
} method;

static const method methods[LIMIT_METHODS] = {
    {true, false, 1, 64, 0}, {false, false, 1, 64, 0}, {false, false, 1, 8, 64},
    {false, false, 2, 4, 0}, {false, true, 1, 256, 0}, {false, true, 1, 8, 0},
    {false, true, 1, 8, 64}, {false, true, 4, 8, 8},
};

static line_range part_of(line_range whole, int64_t part, int64_t parts)
{
    int64_t begin = whole.count * part / parts, end = whole.count * (part + 1) / parts;
    return (line_range){whole.data + begin * LINE_BYTES, end - begin};
}

static limit_job share_of(limit_job job, int64_t part, int64_t parts)
{
    return (limit_job){part_of(job.read, part, parts), part_of(job.updated, part, parts),
                       part_of(job.written, part, parts)};
}

/* Hands out a range evenly over some steps. */
typedef struct {
    line_range range;
    int64_t rate, done;
} pace;

static pace pace_of(line_range range, int64_t steps)
{
    return (pace){range, (range.count << FRACTION_BITS) / steps + 1, 0};
}

static inline line_range advance(pace *p, int64_t step)
{
    int64_t begin = p->done;
    p->done = smaller((step + 1) * p->rate >> FRACTION_BITS, p->range.count);
    return (line_range){p->range.data + begin * LINE_BYTES, p->done - begin};
}

#define EACH_LINE(at, range)                                                                       \
    for (char *(at) = (range).data, *end = (at) + (range).count * LINE_BYTES; (at) < end;          \
         (at) += LINE_BYTES)
#define EACH_VECTOR(i) _Pragma("GCC unroll 4") for (size_t i = 0; (i) < COUNT_OF(seen); (i)++)

#define DEFINE_MOVE(name, bytes, store_streaming, ...)                                             \
    __attribute__((__VA_ARGS__)) static void name(limit_job job, method m)                         \
    {                                                                                              \
        typedef long long vector __attribute__((vector_size(bytes), may_alias));                   \
        vector seen[LINE_BYTES / (bytes)] = {{0}};                                                 \
        int64_t longest = larger(job.read.count, larger(job.updated.count, job.written.count));    \
        int64_t steps = longest / m.places / m.step + 1;                                           \
        pace paces[MOST_PLACES][3];                                                                \
        for (int place = 0; place < m.places; place++) {                                           \
            limit_job part = share_of(job, place, m.places);                                       \
            paces[place][0] = pace_of(part.read, steps);                                           \
            paces[place][1] = pace_of(part.updated, steps);                                        \
            paces[place][2] = pace_of(part.written, steps);                                        \
        }                                                                                          \
        for (int64_t step = 0; step < steps; step++) {                                             \
            for (int place = 0; place < m.places; place++) {                                       \
                line_range read = advance(&paces[place][0], step);                                 \
                line_range updated = advance(&paces[place][1], step);                              \
                line_range written = advance(&paces[place][2], step);                              \
                EACH_LINE(at, read)                                                                \
                {                                                                                  \
                    ask_ahead(at, m.ahead);                                                        \
                    EACH_VECTOR(i) seen[i] |= ((vector *)at)[i];                                   \
                }                                                                                  \
                EACH_LINE(at, updated)                                                             \
                {                                                                                  \
                    ask_ahead(at, m.ahead);                                                        \
                    EACH_VECTOR(i)((vector *)at)[i] |= seen[i];                                    \
                }                                                                                  \
                EACH_LINE(at, written)                                                             \
                {                                                                                  \
                    if (m.stream) {                                                                \
                        EACH_VECTOR(i) store_streaming((void *)((vector *)at + i), seen[i]);       \
                    } else {                                                                       \
                        ask_ahead(at, m.ahead);                                                    \
                        EACH_VECTOR(i)((vector *)at)[i] = seen[i];                                 \
                    }                                                                              \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static inline __attribute__((always_inline)) void ask_ahead(const char *at, int64_t lines)
{
    if (lines)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
        __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)(lines * LINE_BYTES)));
}

#ifdef __x86_64__
DEFINE_MOVE(move_64, 64, _mm512_stream_si512, target("avx512f"))
DEFINE_MOVE(move_32, 32, _mm256_stream_si256, target("avx2"))
DEFINE_MOVE(move_16, 16, _mm_stream_si128, target("sse2"))

static void move(limit_job job, method m)
{
    (__builtin_cpu_supports("avx512f") ? move_64
     : __builtin_cpu_supports("avx2")  ? move_32
                                       : move_16)(job, m);
    _mm_sfence();
}
#else
#define STORE(at, value) (*(vector *)(at) = (value))
DEFINE_MOVE(move, 16, STORE, noinline)
#endif

void limit_move(limit_job job, int method_number, int threads)
{
    method m = methods[method_number];
    int64_t pieces = (job.read.count + job.updated.count + job.written.count) / PIECE_LINES;
    if (m.alone || threads == 1) {
        move(job, m);
    } else if (pieces < 4 * (int64_t)threads) {
        /* Each thread keeps to the part that its own cache may hold. */
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads)
#endif
        for (int part = 0; part < threads; part++)
            move(share_of(job, part, threads), m);
    } else {
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) schedule(dynamic)
#endif
        for (int64_t piece = 0; piece < pieces; piece++)
            move(share_of(job, piece, pieces), m);
    }
}
