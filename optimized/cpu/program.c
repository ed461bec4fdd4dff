#include "optimized/cpu/program.h"

#include "core/bits.h"

#include <stdalign.h>

/* Small enough that the streaming stores of one block overlap the loads of the next. */
enum {
    BLOCK_BYTES = 1024
};

typedef struct {
    alignas(OC_LINE_BYTES) char bytes[BLOCK_BYTES];
} block;

static void fill(const oc_program *p, oc_row row, const void *element, int width, int64_t begin,
                 int64_t end)
{
    row.constant = oc_load_bits(element, width);
    p->rows->by_width[width]->fill(&row, begin, end);
}

static void run_loops(const oc_program *p, const oc_row *row, const void *in[], char *out,
                      int64_t count)
{
    block steps[OC_MOST_STEPS];
    bool streams =
        row->stream && ((uintptr_t)out | (uintptr_t)(count * p->out_width)) % OC_LINE_BYTES == 0;
    for (int i = 0; i < p->loop_count; i++) {
        void *result = i + 1 == p->loop_count && !streams ? out : steps[i].bytes;
        p->loops[i](result, in, count, row->constant);
        in[0] = result;
    }
    if (streams)
        p->rows->stream(out, in[0], count * p->out_width);
}

static void evaluate(const oc_row *row, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    block repeats[OC_INPUTS];
    const char *starts[OC_INPUTS];
    int64_t strides[OC_INPUTS];
    bool needs_blocks = p->loop_count > 1 || row->stream || row->leads;
    for (int i = 0; i < OC_INPUTS; i++) {
        /* An input that is not used gets the first one's memory. */
        starts[i] = i > 0 && !p->widths[i] ? starts[0] : row->in[i];
        strides[i] = i > 0 && !p->widths[i] ? strides[0] : p->widths[i];
        if (p->widths[i] && row->repeated[i]) {
            fill(p, (oc_row){.out = repeats[i].bytes}, row->in[i], p->widths[i], 0,
                 oc_min(p->block, end - begin));
            starts[i] = repeats[i].bytes;
            strides[i] = 0;
            needs_blocks = true;
        }
    }
    /* A head up to the output's next cache line spares a long row split stores. */
    char *out = (char *)row->out + begin * p->out_width;
    int64_t to_next_line = (int64_t)(-(uintptr_t)out % OC_LINE_BYTES);
    int64_t head = end - begin > p->block || row->stream ? to_next_line : 0;
    for (int64_t count = head ? head / p->out_width : 0; begin < end; count = 0) {
        count = oc_min(end - begin, count ? count : needs_blocks ? p->block : end);
        if (row->leads)
            oc_read_ahead(row->leads, begin, count);
        const void *in[OC_INPUTS];
        for (int i = 0; i < OC_INPUTS; i++)
            in[i] = starts[i] + begin * strides[i];
        run_loops(p, row, in, out, count);
        begin += count;
        out += count * p->out_width;
    }
}

/* Under a repeated mask, the side that is not chosen is not read. */
static void select_row(const oc_row *row, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    if (!row->repeated[2]) {
        evaluate(row, begin, end);
        return;
    }
    int chosen = *(const uint8_t *)row->in[2] != 0;
    oc_row plain = *row;
    plain.in[0] = row->in[chosen];
    if (row->repeated[chosen])
        fill(p, plain, plain.in[0], p->out_width, begin, end);
    else
        p->rows->by_width[p->out_width]->copy(&plain, begin, end);
}

oc_job oc_program_job(oc_program *program, const oc_context *context, const oc_formula *formula,
                      const oc_view *out)
{
    const oc_view *const *in = formula->inputs;
    oc_job job = {.views = {out, in[0], in[1], in[2]},
                  .kernel = oc_formula_is(formula, OC_EXPRESSION_select) ? select_row : evaluate,
                  .constant = formula->constant,
                  .user = program,
                  .takes_repeats = true,
                  .rounds = formula->step_count > 0};
    program->rows = oc_rows_of(context);
    program->out_width = (out ? out : in[0])->dtype->width;
    program->loops[0] = oc_loops_for(context, in[0])->expressions[formula->expression];
    for (int i = 0; i < OC_INPUTS; i++)
        program->widths[i] = in[i] ? in[i]->dtype->width : 0;
    program->loop_count = (int)oc_max(1, formula->step_count);
    for (int i = 0; i < formula->step_count; i++)
        program->loops[i] = program->rows->casts[formula->steps[i]];
    /* Between the steps of a cast, an element has 32 bits. */
    program->block =
        BLOCK_BYTES >> __builtin_ctzll((uint64_t)oc_max(oc_job_width(&job), job.rounds ? 4 : 1));
    return job;
}
