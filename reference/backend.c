/* Runs an operation's rules over every position. */
#include "reference/exact_sum.h"
#include "reference/position.h"
#include "reference/reference.h"
#include "reference/request.h"

static oc_status copy(oc_context *context, const oc_view *from, const oc_view *to)
{
    (void)context;
    copy_elements(from, to);
    return OC_OK;
}

static uint64_t evaluate(oc_element_rule *rule, const oc_call *call, const position *p)
{
    oc_elements given = {.dtype = oc_call_x(call)->dtype, .result_dtype = call->out.dtype};
    const oc_parameter *parameters = call->signature->operands;
    for (int i = 0; parameters[i].name && parameters[i].role != OC_ROLE_DTYPE; i++)
        given.operands[i] = get(&call->operands[i], p);
    if (call->form == OC_FORM_GRADIENT)
        given.dout = get(&call->out, p);
    return rule(&given);
}

/* Sums the terms over the axes along which the operand was broadcast, if there are any. */
static void write_output(oc_element_rule *rule, const oc_call *call, const oc_view *output)
{
    if (oc_view_same_shape(output, &call->out)) {
        for (position p = first_position(output); !p.done; advance(&p, output))
            set(output, &p, evaluate(rule, call, &p));
        return;
    }

    /* The positions of dout that one element was broadcast to, relative to that element. */
    oc_view spread = call->out;
    spread.count = output->count ? call->out.count / output->count : 0;
    for (int axis = 0; axis < output->rank; axis++)
        if (output->axes[axis].length != 1)
            spread.axes[axis].length = 1;

    for (position p = first_position(output); !p.done; advance(&p, output)) {
        oc_exact_sum sum = {0};
        position term = p;
        for (position q = first_position(&spread); !q.done; advance(&q, &spread)) {
            for (int axis = 0; axis < output->rank; axis++)
                term.index[axis] = p.index[axis] + q.index[axis];
            oc_exact_sum_add(&sum, output->dtype, evaluate(rule, call, &term));
        }
        set(output, &p, oc_exact_sum_round(&sum, output->dtype));
    }
}

static oc_status run(oc_context *context, const oc_call *call)
{
#define REFERENCE_OF(name) &oc_reference_##name,
    static const oc_reference_operation *const operations[] = {OC_OPERATIONS(REFERENCE_OF)};
    const oc_reference_operation *operation = operations[call->signature->id];
    bool is_gradient = call->form == OC_FORM_GRADIENT;
    if (operation->forward)
        return (is_gradient ? operation->gradient : operation->forward)(context, call);
    if (!is_gradient)
        write_output(operation->result, call, &call->out);
    for (int i = call->gradient_count - 1; i >= 0; i--)
        write_output(operation->terms[i], call, &call->gradients[i]);
    return OC_OK;
}

const oc_backend *oc_backend_reference(void)
{
    static const oc_backend backend = {.name = "reference",
                                       .device = kDLCPU,
                                       .copy = copy,
                                       .run = run,
                                       .run_by_name = oc_reference_by_name};
    return &backend;
}
