/* Tells the refusal of a negative index from a refusal for any other reason. */
#include "harness/check/attempt.h"

#include "harness/judge/judge.h"

static json_t *run(port *p, arena *memory, const test_call *c)
{
    arena_lay(memory, c);
    return port_run(p, "", 0, c);
}

static bool has_negative_index(const test_call *c, const argument *index)
{
    const view *v = &index->tensor;
    for (int64_t i = 0; index->kind == ARGUMENT_TENSOR && i < v->count; i++)
        if (element_integer(v->type, buffer_initial(&c->buffers[v->buffer], view_offset(v, i))) < 0)
            return true;
    FOR_EACH (position, json_object_get(index->json, "value"))
        if (json_integer_value(position) < 0)
            return true;
    return false;
}

/* The twin counts the same positions from the start, and so must give the same result. */
static bool passes_twin(port *p, arena *memory, test_call twin, const view *index, int64_t length)
{
    bit_pattern *contents = &twin.buffers[index->buffer].contents;
    AUTO_FREE void *wrapped = allocate((size_t)contents->count, (size_t)index->type->width);
    for (int64_t i = 0; i < contents->count; i++) {
        int64_t at = element_integer(index->type, element_load(index->type, contents->data, i));
        element_store(index->type, wrapped, i, (uint64_t)(at < 0 ? at + length : at));
    }
    contents->data = wrapped;
    json_auto_t *reply = run(p, memory, &twin);
    judgement j = judge_call(&twin, reply, memory);
    bool passes = j.verdict == VERDICT_PASS;
    judgement_release(&j);
    return passes;
}

static bool accepts_forward(port *p, arena *memory, test_call gradient, const char *plain_name)
{
    json_t *arguments = json_copy(json_object_get(gradient.json, "arguments"));
    json_array_remove(arguments, (size_t)--gradient.argument_count);
    json_auto_t *json =
        json_pack("{s:O, s:o, s:[]}", "buffers", json_object_get(gradient.json, "buffers"),
                  "arguments", arguments, "outputs");
    gradient.json = json;
    gradient.operation = plain_name;
    json_auto_t *reply = run(p, memory, &gradient);
    return equal(text_at(reply, "status"), "ok");
}

const char *clause_of_refusal(port *p, arena *memory, const test_case *t, const test_call *c)
{
    const declaration *d = t->declaration;
    if (!d || !d->wrapping_clause)
        return NULL;
    bool is_gradient = form_of(d, t->operation) == FORM_GRADIENT;
    int operands = (int)json_object_size(json_object_get(d->json, "operands"));
    int at_x = operand_with_role(d, "data"), at_axis = operand_with_role(d, "axis"),
        at_index = operand_with_role(d, "slice-index");
    if (c->argument_count != operands + is_gradient || at_x < 0 || at_axis < 0 || at_index < 0)
        return NULL;
    const argument *index = &c->arguments[at_index], *axis = &c->arguments[at_axis];
    const view *x = &c->arguments[at_x].tensor;
    if (!has_negative_index(c, index))
        return NULL;
    if (!port_is_live(p))
        return d->wrapping_clause; /* Its file has no twin. */

    /* Any other form of these arguments puts the case above the core level anyway. */
    int64_t which = (int64_t)axis->bits + ((int64_t)axis->bits < 0 ? x->rank : 0);
    if (index->kind != ARGUMENT_TENSOR || axis->kind != ARGUMENT_INT || which < 0 ||
        which >= x->rank || !passes_twin(p, memory, *c, &index->tensor, x->shape[which]))
        return NULL;
    return is_gradient && accepts_forward(p, memory, *c, d->name) ? NULL : d->wrapping_clause;
}
