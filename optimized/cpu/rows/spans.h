/* Makes a row kernel of a plain loop, which the compiler vectorizes. It adds what the loop lacks:
 * repeated inputs, reading ahead and streaming stores. The including file supplies stream() and
 * stream_lines(). */
#ifndef OC_CPU_ROWS_SPANS_H
#define OC_CPU_ROWS_SPANS_H

#include "optimized/cpu/rows/rows.h"
#include "optimized/cpu/rows/template.h"

#include <stdalign.h>

enum {
    SPAN = 64,           /* So many elements are whole cache lines, whatever their width. */
    LONG_ROW = 8 * SPAN, /* Aligning the output of a longer one pays. */
};

typedef struct {
    alignas(OC_LINE_BYTES) char bytes[SPAN * sizeof(uint64_t)];
} span;

/* Each input has `count` elements, used or not. */
typedef void plain_loop(void *out, const void *a, const void *b, const void *c, int64_t count,
                        uint64_t constant);

/* A row's inputs. One that is repeated or absent is a span that stays in its place. */
typedef struct {
    struct feed {
        const char *data;
        int64_t stride, width;
    } a, b, c;
} feeds;

OC_INLINE struct feed feed_of(const oc_row *row, int input, size_t width, span *repeats)
{
    static const span zeros;
    if (!row->in[input])
        return (struct feed){zeros.bytes, 0, (int64_t)width};
    if (!row->repeated[input])
        return (struct feed){row->in[input], (int64_t)width, (int64_t)width};
    uint64_t bits;
    memcpy(&bits, row->in[input], width);
    for (size_t i = 0; i < SPAN; i++)
        memcpy(repeats->bytes + i * width, &bits, width);
    return (struct feed){repeats->bytes, 0, (int64_t)width};
}

OC_INLINE feeds feeds_of(const oc_row *row, size_t width, size_t c_width, span repeats[OC_INPUTS])
{
    return (feeds){feed_of(row, 0, width, &repeats[0]), feed_of(row, 1, width, &repeats[1]),
                   feed_of(row, 2, c_width, &repeats[2])};
}

#define FEEDS_AT(f, at)                                                                            \
    (f).a.data + (at) * (f).a.stride, (f).b.data + (at) * (f).b.stride,                            \
        (f).c.data + (at) * (f).c.stride

OC_INLINE void read_ahead_in(struct feed f, int64_t at, int64_t distance)
{
    if (f.stride)
        oc_ask_ahead(f.data + at * f.width, SPAN * f.width, distance);
}

OC_INLINE void read_ahead(feeds f, int64_t at, int64_t distance)
{
    if (distance == OC_BY_HARDWARE)
        return;
    read_ahead_in(f.a, at, distance);
    read_ahead_in(f.b, at, distance);
    read_ahead_in(f.c, at, distance);
}

/* For less than a span, with a loop that is not inlined. */
OC_INLINE void run_part(const oc_row *row, feeds f, int64_t at, int64_t count, int64_t out_width,
                        plain_loop *loop)
{
    span results;
    char *out = (char *)row->out + at * out_width;
    read_ahead(f, at, row->distance);
    loop(row->stream ? results.bytes : out, FEEDS_AT(f, at), count, row->constant);
    if (row->stream)
        stream(out, results.bytes, count * out_width);
}

OC_INLINE void run_spans(const oc_row *row, feeds f, int64_t begin, int64_t end, int64_t out_width,
                         plain_loop *inlined, plain_loop *called)
{
    /* Copies, which the stores cannot alias. */
    char *const out = row->out;
    const int64_t distance = row->distance;
    const uint64_t constant = row->constant;
    const bool streams = row->stream;
    int64_t at = begin;

    /* The ends of a row are faster in whole vectors, even if some results are computed twice. */
    const int64_t unit = VECTOR_BYTES / oc_min(out_width, oc_min(f.a.width, f.c.width));
    const bool may_overlap = !streams && out != f.a.data && out != f.b.data && out != f.c.data;

    /* A line is streamed whole or not at all. Aligning also spares a long row split stores. */
    int64_t head = (int64_t)(-(uintptr_t)(out + at * out_width) % OC_LINE_BYTES) / out_width;
    if (head > 0 && end - at >= (streams ? SPAN : LONG_ROW)) {
        run_part(row, f, at, may_overlap ? oc_divide_up(head, unit) * unit : head, out_width,
                 called);
        at += head;
    }
    /* The results stay in registers. Any other store would wait behind the streamed ones. */
    for (span results; streams && at + SPAN <= end; at += SPAN) {
        read_ahead(f, at, distance);
        inlined(results.bytes, FEEDS_AT(f, at), SPAN, constant);
        stream_lines(out + at * out_width, results.bytes, SPAN * out_width);
    }
    while (at + SPAN <= end) {
        int64_t stop = distance ? at + SPAN : end;
        read_ahead(f, at, distance);
        for (; at + SPAN <= stop; at += SPAN)
            inlined(out + at * out_width, FEEDS_AT(f, at), SPAN, constant);
    }
    if (at < end) {
        at = may_overlap ? oc_max(begin, end - oc_divide_up(end - at, unit) * unit) : at;
        run_part(row, f, at, end - at, out_width, called);
    }
}

/* Defines the row kernel `name`, whose inputs are two of From and a Third. */
#define DEFINE_ROW_KERNEL(name, loop, Result, From, Third)                                         \
    static __attribute__((noinline)) void PASTE(name, _, part)(                                    \
        void *out, const void *a, const void *b, const void *c, int64_t count, uint64_t constant)  \
    {                                                                                              \
        loop(out, a, b, c, count, constant);                                                       \
    }                                                                                              \
    static void name(const oc_row *row, int64_t begin, int64_t end)                                \
    {                                                                                              \
        span repeats[OC_INPUTS];                                                                   \
        run_spans(row, feeds_of(row, sizeof(From), sizeof(Third), repeats), begin, end,            \
                  sizeof(Result), loop, PASTE(name, _, part));                                     \
    }

/* The same, and its loop `name_loop`, from an expression of a, b, c and the constant k. */
#define DEFINE_KERNEL(name, Result, From, Third, expression)                                       \
    OC_INLINE void PASTE(name, _, loop)(void *out, const void *as, const void *bs, const void *cs, \
                                        int64_t count, uint64_t constant)                          \
    {                                                                                              \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            From a = ((const From *)as)[i], b = ((const From *)bs)[i], k = (From)constant;         \
            Third c = ((const Third *)cs)[i];                                                      \
            (void)a, (void)b, (void)c, (void)k;                                                    \
            ((Result *)out)[i] = (Result)(expression);                                             \
        }                                                                                          \
    }                                                                                              \
    DEFINE_ROW_KERNEL(name, PASTE(name, _, loop), Result, From, Third)

#endif
