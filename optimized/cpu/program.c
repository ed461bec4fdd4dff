#include "optimized/cpu/program.h"

#include "core/bits.h"

#include <stdalign.h>

enum {
    MASK_SPAN = 64, /* A mask is searched for runs in spans of this many elements. */
    SHORTEST_RUN = 2 * MASK_SPAN,
    /* Skipping less of an input upsets the prefetcher: on Zen 4, 4 KiB rows took 60% longer. */
    SHORTEST_STREAMED_RUN_BYTES = 2 * OC_PAGE_BYTES,
    SHORTEST_ROW_WITH_RUNS = 4096,
};

typedef struct {
    alignas(OC_LINE_BYTES) char bytes[OC_STEP_BYTES];
} block;

/* A row's inputs, as the loops take them. */
typedef struct {
    const char *starts[OC_INPUTS];
    int64_t strides[OC_INPUTS];
    const oc_loops *first;
    uint64_t constant;
    bool has_repeats;
    bool has_dense_leads; /* There are some, and none is gathered into a block first. */
} feed;

static void fill(const oc_program *p, oc_row row, uint64_t bits, int width, int64_t begin,
                 int64_t end)
{
    row.constant = bits;
    p->rows->by_width[width]->fill(&row, begin, end);
}

OC_INLINE feed feed_of(const oc_program *p, const oc_row *row, block repeats[], int64_t count)
{
    feed f = {.first = p->loops, .constant = row->constant};
    bool has_constant_b = p->with_constant_b.plain && row->repeated[1];
    if (has_constant_b) {
        f.first = &p->with_constant_b;
        f.constant = oc_load_bits(row->in[1], p->widths[1]);
    }
#pragma GCC unroll 3
    for (int i = 0; i < OC_INPUTS; i++) {
        /* An input that is not used gets the first one's memory. */
        bool is_used = i == 0 || (p->widths[i] && !(i == 1 && has_constant_b));
        f.starts[i] = is_used ? row->in[i] : f.starts[0];
        f.strides[i] = is_used ? p->widths[i] : f.strides[0];
        if (is_used && row->repeated[i]) {
            fill(p, (oc_row){.out = repeats[i].bytes}, oc_load_bits(row->in[i], p->widths[i]),
                 p->widths[i], 0, oc_min(p->block, count));
            f.starts[i] = repeats[i].bytes;
            f.strides[i] = 0;
            f.has_repeats = true;
        }
    }
    f.has_dense_leads = row->leads;
    for (const oc_lead *lead = row->leads; lead && lead->stride; lead++)
        f.has_dense_leads &=
            lead->data == row->in[0] || lead->data == row->in[1] || lead->data == row->in[2];
    return f;
}

/* Computes a block through that loop, and the later ones of a cast. */
OC_INLINE void run_block(const oc_program *p, const oc_row *row, oc_loop *first, char *out,
                         const void *in[], int64_t count, uint64_t constant)
{
    block steps[OC_MOST_STEPS];
    for (int i = 0; i < p->loop_count; i++) {
        void *result = i + 1 == p->loop_count && !row->stream ? out : steps[i].bytes;
        (i == 0 ? first : p->loops[i].plain)(result, in, count, constant);
        in[0] = i + 1 < p->loop_count ? result : in[0];
    }
    if (row->stream)
        p->rows->stream(out, steps[p->loop_count - 1].bytes, count * p->out_width);
}

OC_INLINE void run_range(const oc_program *p, const oc_row *row, const feed *f, int64_t begin,
                         int64_t end, int64_t step, bool in_spans)
{
    for (int64_t count; begin < end; begin += count) {
        count = oc_min(step, end - begin);
        const void *in[OC_INPUTS];
        for (int i = 0; i < OC_INPUTS; i++)
            in[i] = f->starts[i] + begin * f->strides[i];
        bool loop_reads_ahead = in_spans && f->has_dense_leads;
        if (row->leads && !loop_reads_ahead)
            oc_read_ahead(row->leads, begin, count);
        char *out = (char *)row->out + begin * p->out_width;
        if (p->second.plain) { /* Before the first, which may lie on an input. */
            char *second = (char *)row->second_out + begin * p->out_width;
            if (in_spans && (uintptr_t)second % OC_LINE_BYTES == 0)
                p->second.streamed(second, in, count, f->constant, NULL);
            else
                run_block(p, row, p->second.plain, second, in, count, f->constant);
        }
        if (in_spans)
            f->first->streamed(out, in, count, f->constant,
                               loop_reads_ahead ? &row->leads->distance : NULL);
        else
            run_block(p, row, f->first->plain, out, in, count, f->constant);
    }
}

static void evaluate(const oc_row *row, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    block repeats[OC_INPUTS];
    const feed f = feed_of(p, row, repeats, end - begin);
    bool needs_blocks = p->loop_count > 1 || p->second.plain || f.has_repeats;

    /* A head up to the output's next cache line spares a long row split stores. */
    uintptr_t head = -((uintptr_t)row->out + (uintptr_t)(begin * p->out_width)) % OC_LINE_BYTES;
    if (head && (end - begin > p->block || row->stream)) {
        int64_t first = begin;
        begin = oc_min(end, begin + (int64_t)head / p->out_width);
        run_range(p, row, &f, first, begin, p->block, false);
    }
    if (row->stream && p->loop_count == 1) {
        int64_t first = begin;
        begin = end - (end - begin) % OC_SPAN;
        run_range(p, row, &f, first, begin,
                  needs_blocks || (row->leads && !f.has_dense_leads) ? p->block : end, true);
    }
    run_range(p, row, &f, begin, end, needs_blocks || row->stream || row->leads ? p->block : end,
              false);
}

/* The side that is not chosen is not read. */
static void take_side(const oc_row *row, bool chosen, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    int input = p->sides[chosen];
    oc_row plain = *row;
    plain.in[0] = input < 0 ? NULL : row->in[input];
    if (input >= 0 && !row->repeated[input]) {
        p->rows->by_width[p->out_width]->copy(&plain, begin, end);
        return;
    }
    /* In place in a large tensor, lines that are overwritten need not be fetched. */
    plain.stream |= row->leads && row->leads->data == row->out;
    plain.leads = plain.stream && !row->repeated[2] ? NULL : row->leads;
    fill(p, plain, input < 0 ? 0 : oc_load_bits(plain.in[0], p->out_width), p->out_width, begin,
         end);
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

/* Causal and padding masks are mostly long runs. In others, it looks for one ever less often. */
static void select_row(const oc_row *row, int64_t begin, int64_t end)
{
    const uint8_t *mask = row->in[2];
    if (row->repeated[2]) {
        take_side(row, *mask, begin, end);
        return;
    }
    int width = ((const oc_program *)row->user)->out_width;
    int64_t shortest = row->stream ? SHORTEST_STREAMED_RUN_BYTES / width : SHORTEST_RUN;
    bool may_pay = row->stream || row->out == row->in[0];
    int64_t mixed = may_pay && end - begin >= SHORTEST_ROW_WITH_RUNS ? MASK_SPAN : end;
    for (int64_t count, first_mixed = mixed; begin < end; begin += count) {
        count = mixed < end ? run_length(mask + begin, end - begin) : 0;
        if (count >= shortest) {
            take_side(row, mask[begin], begin, begin + count);
            mixed = first_mixed;
        } else {
            count = oc_min(mixed, end - begin);
            evaluate(row, begin, begin + count);
            mixed = 2 * count;
        }
    }
}

static bool find_sides(const oc_formula *formula, int sides[2])
{
    bool keeps = oc_formula_is(formula, OC_EXPRESSION_keep);
    bool drops = oc_formula_is(formula, OC_EXPRESSION_drop);
    sides[false] = keeps ? -1 : 0;
    sides[true] = keeps ? 0 : drops ? -1 : 1;
    return keeps || drops || oc_formula_is(formula, OC_EXPRESSION_select);
}

oc_job oc_program_job(oc_program *program, const oc_context *context, const oc_formula *formula,
                      const oc_view *out)
{
    const oc_view *const *in = formula->inputs;
    const oc_width_loops *loops = oc_loops_for(context, in[0]);
    program->rows = oc_rows_of(context);
    program->out_width = (out ? out : in[0])->dtype->width;
    program->loops[0] = loops->expressions[formula->expression];
    program->with_constant_b = loops->with_constant_b[formula->expression];
    program->second = (oc_loops){0};
    bool is_cast = formula->step_count > 0;
    /* Between the steps of a cast, an element has 32 bits. */
    int64_t widest = oc_max(program->out_width, is_cast ? 4 : 1);
    for (int i = 0; i < OC_INPUTS; i++) {
        program->widths[i] = in[i] ? in[i]->dtype->width : 0;
        widest = oc_max(widest, program->widths[i]);
    }
    program->block = OC_STEP_BYTES >> __builtin_ctzll((uint64_t)widest);
    program->loop_count = (int)oc_max(1, formula->step_count);
    for (int i = 0; i < formula->step_count; i++)
        program->loops[i] = program->rows->casts[formula->steps[i]];
    /* The later expressions would branch on each element. */
    bool has_strided = !is_cast && formula->expression <= OC_EXPRESSION_negate;
    oc_strided_loop *const *strided = oc_strided_expressions[program->widths[0]];
    return (oc_job){.views = {out, NULL, in[0], in[1], in[2]},
                    .kernel = find_sides(formula, program->sides) ? select_row : evaluate,
                    .constant = formula->constant,
                    .user = program,
                    .takes_repeats = true,
                    .rounds = is_cast,
                    .strided = has_strided ? strided[formula->expression] : NULL};
}

void oc_program_add_output(oc_program *program, oc_job *job, oc_expression expression,
                           const oc_view *out)
{
    program->second = program->rows->loops[program->out_width]->expressions[expression];
    program->with_constant_b = (oc_loops){0};
    job->views[OC_SECOND_OUT] = out;
    job->kernel = evaluate;
    job->strided = NULL;
}
