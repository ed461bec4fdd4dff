#include "optimized/cpu/program.h"

#include <stdalign.h>

enum {
    BLOCK = OC_STEP_BYTES / sizeof(uint32_t) /* Between two steps, an element has 32 bits. */
};

/* Where the block that starts at `begin` ends. The next then starts on a line of the output. */
static int64_t end_of_block(const oc_row *row, int64_t begin, int64_t end, int64_t count)
{
    int width = ((const oc_program *)row->user)->out_width;
    uintptr_t past_line = ((uintptr_t)row->out + (uintptr_t)(begin * width)) % OC_LINE_BYTES;
    return oc_min(end, begin + count - (past_line ? (int)past_line / width : 0));
}

/* The steps of a cast. The first reads the input, and the last writes the output. */
static void run_steps(const oc_row *row, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    alignas(OC_LINE_BYTES) char between[OC_STEP_BYTES];
    oc_row first = {.out = between, .repeated = {row->repeated[0]}, .distance = row->distance};
    oc_row middle = {.out = between, .in = {between}};
    oc_row last = {.in = {between}, .stream = row->stream};
    for (int64_t count; begin < end; begin += count) {
        count = end_of_block(row, begin, end, BLOCK) - begin;
        first.in[0] = (const char *)row->in[0] + (row->repeated[0] ? 0 : begin * p->in_width);
        last.out = (char *)row->out + begin * p->out_width;
        p->kernels[0](&first, 0, count);
        if (p->kernel_count == OC_MOST_STEPS)
            p->kernels[1](&middle, 0, count);
        p->kernels[p->kernel_count - 1](&last, 0, count);
    }
}

/* The second output goes first, because the first may lie on an input. */
static void write_both(const oc_row *row, int64_t begin, int64_t end)
{
    const oc_program *p = row->user;
    oc_row second = *row;
    second.out = row->second_out;
    second.distance = OC_BY_HARDWARE;
    for (int64_t next, count = OC_STEP_BYTES / p->out_width; begin < end; begin = next) {
        next = end_of_block(row, begin, end, count);
        p->kernels[1](&second, begin, next);
        p->kernels[0](row, begin, next);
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
    *program =
        (oc_program){.rows = oc_rows_for(context, out),
                     .kernel_count = (int)oc_max(1, formula->step_count),
                     .kernels = {oc_loops_for(context, in[0])->expressions[formula->expression]},
                     .out_width = out->dtype->width,
                     .in_width = in[0]->dtype->width};
    for (int i = 0; i < formula->step_count; i++)
        program->kernels[i] = oc_rows_of(context)->casts[formula->steps[i]];
    return (oc_job){.views = {out, NULL, in[0], in[1], in[2]},
                    .kernel = program->kernel_count > 1             ? run_steps
                              : find_sides(formula, program->sides) ? oc_select_by_runs
                                                                    : program->kernels[0],
                    .constant = formula->constant,
                    .user = program,
                    .takes_repeats = true,
                    .rounds = formula->step_count > 0};
}

void oc_program_add_output(oc_program *program, const oc_context *context, oc_job *job,
                           oc_expression expression, const oc_view *out)
{
    program->kernels[program->kernel_count++] = oc_loops_for(context, out)->expressions[expression];
    job->views[OC_SECOND_OUT] = out;
    job->kernel = write_both;
}
