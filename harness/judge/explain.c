#include "harness/judge/explain.h"

#include "harness/base/text.h"
#include "harness/cases/describe.h"

#include <inttypes.h>

static json_t *with_bits(const element_type *type, uint64_t bits)
{
    text_builder text;
    element_print_with_bits(text_begin(&text), type, bits);
    return text_end(&text);
}

bool input_at(const test_call *c, const argument *a, const view *out, int64_t position,
              uint64_t *bits)
{
    *bits = a->bits;
    if (a->kind != ARGUMENT_TENSOR)
        return a->kind == ARGUMENT_INT || a->kind == ARGUMENT_FLOAT;
    const view *v = &a->tensor;
    int64_t offset = v->offset, coordinates[MAX_RANK];
    view_coordinates(out, position, coordinates);
    for (int axis = 0; axis < v->rank; axis++) {
        int in_out = axis + out->rank - v->rank;
        if (v->shape[axis] == 1)
            continue;
        if (in_out < 0 || v->shape[axis] != out->shape[in_out])
            return false;
        offset += coordinates[in_out] * v->strides[axis];
    }
    *bits = buffer_initial(&c->buffers[v->buffer], offset);
    return true;
}

json_t *explain_element(const test_call *c, const output *o, const comparison *result)
{
    const view *v = &o->place;
    int64_t coordinates[MAX_RANK];
    view_coordinates(v, result->first, coordinates);
    json_t *inputs = json_object();
    FOR_EACH (listed, json_object_get(o->json, "inputs")) {
        const argument *input = &c->arguments[json_integer_value(listed)];
        const element_type *type =
            input->kind == ARGUMENT_TENSOR
                ? input->tensor.type
                : element_type_named(input->kind == ARGUMENT_INT ? "int64" : "float64");
        uint64_t bits;
        if (input_at(c, input, v, result->first, &bits))
            json_object_set_new(inputs, input->name, with_bits(type, bits));
    }
    uint64_t expected = element_load(v->type, o->expected.data, result->first % o->expected.count);
    const buffer *b = &c->buffers[v->buffer];
    bool unwritten = result->got == buffer_initial(b, view_offset(v, result->first));
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:b, s:s, s:I}", "output", o->name, "position",
                     integer_array(coordinates, v->rank), "inputs", inputs, "expected",
                     with_bits(v->type, expected), "got", with_bits(v->type, result->got),
                     "unwritten", unwritten, "rule", rule_names[o->rule], "differing",
                     (json_int_t)result->wrong);
}

json_t *explain_limits(const output *o, int bound, int64_t position)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    uint64_t low = limit_at(o, bound, 0, position), high = limit_at(o, bound, 1, position);
    fputs(low == high ? "only " : "", stream);
    element_print(stream, o->place.type, low);
    if (low != high) {
        fputs(element_is_nan(o->place.type, low) ? " or " : " to ", stream);
        element_print(stream, o->place.type, high);
    }
    return text_end(&text);
}

static const char *name_of_buffer(const test_call *c, int number)
{
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++)
        if (a->kind == ARGUMENT_TENSOR && a->tensor.buffer == number)
            return a->name;
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++)
        if (o->place.buffer == number)
            return o->name;
    return "nothing";
}

char *explain_stray_write(const test_call *c, stray_write stray)
{
    const buffer *b = &c->buffers[stray.buffer];
    const char *name = name_of_buffer(c, stray.buffer);
    int64_t bytes = b->length * b->type->width;
    if (stray.byte < 0)
        return format("it wrote %" PRId64 " bytes before the buffer of %s", -stray.byte, name);
    if (stray.byte >= bytes)
        return format("it wrote past the end of the buffer of %s, at byte %" PRId64 " of %" PRId64,
                      name, stray.byte, bytes);
    return format("it changed element %" PRId64 " in the buffer of %s, which it must leave alone",
                  stray.byte / b->type->width, name);
}

json_t *explain_call(const test_call *c)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    fprintf(stream, "%s(", c->operation);
    for (int i = 0; i < c->argument_count; i++) {
        fprintf(stream, "%s%s = ", i ? ", " : "", c->arguments[i].name);
        describe_argument(stream, c, &c->arguments[i], 6);
    }
    fputc(')', stream);
    return text_end(&text);
}
