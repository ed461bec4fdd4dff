/* The operations that have a formula, and their gradients. */
#include "optimized/cpu/program.h"

#include <stdlib.h>

void oc_cpu_copy(const oc_context *context, const oc_view *from, const oc_view *to)
{
    oc_map(context,
           &(oc_job){.views = {to, [OC_FIRST] = from}, .kernel = oc_rows_for(context, to)->copy});
}

void oc_cpu_zero(const oc_context *context, const oc_view *out)
{
    oc_map(context, &(oc_job){.views = {out}, .kernel = oc_rows_for(context, out)->fill});
}

static void write_formula(const oc_context *context, const oc_formula *formula, const oc_view *out)
{
    if (oc_formula_is(formula, OC_EXPRESSION_zero)) {
        oc_cpu_zero(context, out);
    } else if (oc_formula_is(formula, OC_EXPRESSION_copy)) {
        oc_cpu_copy(context, formula->inputs[0], out);
    } else {
        oc_program program;
        oc_job job = oc_program_job(&program, context, formula, out);
        oc_map(context, &job);
    }
}

/* Both have the result's shape. */
static void write_both(const oc_context *context, const oc_formula terms[], const oc_view outs[])
{
    oc_program program;
    oc_job job = oc_program_job(&program, context, &terms[0], &outs[0]);
    oc_program_add_output(&program, context, &job, terms[1].expression, &outs[1]);
    oc_map(context, &job);
}

static oc_status write_gradients(oc_context *context, const oc_call *call)
{
    oc_formula terms[OC_MOST_GRADIENTS] = {{0}};
    bool is_sum[OC_MOST_GRADIENTS] = {false}, is_whole[OC_MOST_GRADIENTS] = {false};
    for (int i = 0; i < call->gradient_count; i++) {
        terms[i] = oc_formula_of_terms(call, i);
        is_whole[i] = oc_view_same_shape(&call->gradients[i], &call->out);
        is_sum[i] = terms[i].inputs[0] && !is_whole[i];
    }
    double *scratch = NULL;
    if (is_sum[0] || is_sum[1])
        OC_TRY(oc_sum_allocate(context, &call->out, &scratch));

    int sum = is_sum[1], other = !sum;
    if (is_whole[0] && is_whole[1]) {
        write_both(context, terms, call->gradients);
    } else if (is_sum[sum] && is_whole[other]) {
        oc_sum(context, &terms[sum], &call->gradients[sum], &call->gradients[other], scratch);
    } else {
        for (int i = call->gradient_count - 1; i >= 0; i--) {
            if (is_sum[i])
                oc_sum(context, &terms[i], &call->gradients[i], NULL, scratch);
            else
                write_formula(context, &terms[i], &call->gradients[i]);
        }
    }
    free(scratch);
    return OC_OK;
}

oc_status oc_cpu_elementwise(oc_context *context, const oc_call *call)
{
    if (call->form == OC_FORM_GRADIENT)
        return write_gradients(context, call);
    oc_formula formula = oc_formula_of_result(call);
    write_formula(context, &formula, &call->out);
    return OC_OK;
}
