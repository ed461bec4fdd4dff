/* Selects whose mask has long runs, as causal and padding masks do. */
#include "core/bits.h"
#include "optimized/cpu/program.h"

enum {
    MASK_SPAN = 64, /* A mask is searched for runs in spans of this many elements. */
    SHORTEST_RUN = 2 * MASK_SPAN,
    /* Skipping less of an input upsets the prefetcher: on Zen 4, 4 KiB rows took 60% longer. */
    SHORTEST_STREAMED_RUN_BYTES = 2 * OC_PAGE_BYTES,
    SHORTEST_ROW_WITH_RUNS = 4096,
};

/* The side that is not chosen is not read. */
static void take_side(const oc_row *row, bool chosen, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    int input = p->sides[chosen];
    oc_row plain = {.out = row->out, .stream = row->stream, .distance = row->distance};
    if (input >= 0 && !row->repeated[input]) {
        plain.in[0] = row->in[input];
        p->rows->copy(&plain, begin, end);
        return;
    }
    /* In place in a large tensor, lines that are overwritten need not be fetched. */
    plain.stream |= row->is_far && row->in[0] == row->out;
    /* The next row may choose the first input, so a fill goes on reading ahead in it. */
    plain.in[0] = row->repeated[2] && !row->repeated[0] ? row->in[0] : NULL;
    plain.constant = input < 0 ? 0 : oc_load_bits(row->in[input], p->out_width);
    p->rows->fill(&plain, begin, end);
}

/* How many of the mask's bytes equal its first, in whole spans. */
static int64_t run_length(const uint8_t *mask, int64_t count)
{
    uint64_t same = mask[0] * UINT64_C(0x0101010101010101), differing = 0;
    int64_t length = 0;
    for (; length + MASK_SPAN <= count; length += MASK_SPAN) {
        for (int at = 0; at < MASK_SPAN; at += 8) {
            uint64_t word;
            memcpy(&word, mask + length + at, sizeof word);
            differing |= word ^ same;
        }
        if (differing)
            break;
    }
    return length;
}

/* Where it finds no run, it looks for one ever less often. */
static __attribute__((noinline)) void search_for_runs(const oc_row *row, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    const uint8_t *mask = row->in[2];
    int64_t shortest = row->stream ? SHORTEST_STREAMED_RUN_BYTES / p->out_width : SHORTEST_RUN;
    for (int64_t count, mixed = MASK_SPAN; begin < end; begin += count) {
        count = run_length(mask + begin, end - begin);
        if (count >= shortest) {
            take_side(row, mask[begin], begin, begin + count);
            mixed = MASK_SPAN;
        } else {
            count = oc_min(mixed, end - begin);
            p->kernels[0](row, begin, begin + count);
            mixed = 2 * count;
        }
    }
}

/* In the cache, the search costs more than it saves. */
void oc_select_by_runs(const oc_row *row, int64_t begin, int64_t end)
{
    bool may_pay = row->stream || (row->is_far && row->out == row->in[0]);
    if (row->repeated[2])
        take_side(row, *(const uint8_t *)row->in[2], begin, end);
    else if (may_pay && end - begin >= SHORTEST_ROW_WITH_RUNS)
        search_for_runs(row, begin, end);
    else
        ((const oc_program *)row->user)->kernels[0](row, begin, end);
}
