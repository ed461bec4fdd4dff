/* The part of a reproduction that builds a call's arguments. */
#include "harness/reproduce/literals.h"
#include "harness/reproduce/program.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    OUTER_GAP = 64 << 10,
    INNER_GAP = 4096,
    ALIGNMENT = 64,
};

void print_spelled(const program *p, const char *before, const char *name, const char *tensor,
                   const char *after)
{
    spellings_set(p->words, "tensor", json_string(tensor));
    json_t *text = spell(p->words, name);
    fprintf(p->stream, "%s%s%s", before, text_of(text), after);
    json_decref(text);
}

int64_t place_of_buffer(const test_call *c, int number)
{
    int64_t at = OUTER_GAP;
    for (const buffer *b = c->buffers; b < c->buffers + number; b++)
        at += (b->length * b->type->width + INNER_GAP + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return number < c->buffer_count ? at : at + OUTER_GAP;
}

static int views_of(const test_call *c, int number)
{
    int count = 0;
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++)
        count += a->kind == ARGUMENT_TENSOR && a->tensor.buffer == number;
    return count;
}

bool is_input_buffer(const test_call *c, int number)
{
    return views_of(c, number) > 0;
}

/* Even an axis of length 1 must have the stride that a new tensor would get. */
static bool is_whole_buffer(const test_call *c, const view *v)
{
    int64_t stride = 1;
    for (int axis = v->rank - 1; axis >= 0; stride *= v->shape[axis--])
        if (v->strides[axis] != stride)
            return false;
    return v->offset == 0 && v->count == c->buffers[v->buffer].length &&
           views_of(c, v->buffer) == 1;
}

/* An expression for the buffer as a NumPy array, after any statements that it needs. */
static json_t *array_of(const program *p, const test_call *c, int number)
{
    const buffer *b = &c->buffers[number];
    json_t *array = b->contents.data
                        ? array_literal(b->type, b->contents, b->length)
                        : formatted("np.zeros(%" PRId64 ", \"%s\")", b->length, b->type->name);
    if (!p->lays_out_memory && b->patch_count == 0)
        return array;
    if (p->lays_out_memory)
        fprintf(p->stream, "array%d = placed(%" PRId64 ", %s)\n", number,
                place_of_buffer(c, number), text_of(array));
    else
        fprintf(p->stream, "array%d = %s\n", number, text_of(array));
    json_decref(array);
    for (const struct patch *patch = b->patches; patch < b->patches + b->patch_count; patch++) {
        array = array_literal(b->type, patch->contents, patch->contents.count);
        fprintf(p->stream, "array%d[%" PRId64 ":%" PRId64 "] = %s\n", number, patch->offset,
                patch->offset + patch->contents.count, text_of(array));
        json_decref(array);
    }
    return formatted("array%d", number);
}

static void set_view(const spellings *words, const view *v)
{
    int64_t in_bytes[MAX_RANK];
    for (int axis = 0; axis < v->rank; axis++)
        in_bytes[axis] = v->strides[axis] * v->type->width;
    spellings_tag(words, "borrowed", needs_ml_dtypes(v->type->name));
    spellings_tag(words, "bool", equal(v->type->name, "bool"));
    spellings_set(words, "dtype", json_string(v->type->name));
    spellings_set(words, "bits", formatted("%d", 8 * v->type->width));
    spellings_set(words, "count", formatted("%" PRId64, v->count));
    spellings_set(words, "shape", list_literal(v->shape, v->rank));
    spellings_set(words, "strides", list_literal(v->strides, v->rank));
    spellings_set(words, "offset", formatted("%" PRId64, v->offset));
    spellings_set(words, "byte_strides", list_literal(in_bytes, v->rank));
    spellings_set(words, "byte_offset", formatted("%" PRId64, v->offset * v->type->width));
    spellings_set(words, "buffer", formatted("buffer%d", v->buffer));
}

static void print_tensor(const program *p, const test_call *c, const argument *a, bool is_made[])
{
    const view *v = &a->tensor;
    bool is_whole =
        !p->lays_out_memory && is_whole_buffer(c, v) && spellings_have(p->words, "whole");
    set_view(p->words, v);
    if (!is_made[v->buffer]) {
        json_t *array = array_of(p, c, v->buffer);
        spellings_set(p->words, "array",
                      is_whole && v->rank != 1 ? formatted("%s.reshape(%s)", text_of(array),
                                                           text_at(p->words->variables, "shape"))
                                               : json_incref(array));
        json_decref(array);
    }
    if (!is_made[v->buffer] && !is_whole) {
        fprintf(p->stream, "buffer%d", v->buffer);
        if (spellings_have(p->words, "from_numpy"))
            print_spelled(p, " = ", "from_numpy", "", "\n");
        else
            fprintf(p->stream, " = %s\n", text_at(p->words->variables, "array"));
    }
    is_made[v->buffer] = true;
    fputs(a->name, p->stream);
    print_spelled(p, " = ", is_whole ? "whole" : "view", "", "\n");
    if (flag_at(a->json, "needs_grad"))
        print_spelled(p, "", "needs_grad", a->name, "\n");
}

static void print_function(const program *p, const test_call *c, const argument *a)
{
    const char *name = text_at(a->json, "function");
    spellings_set(p->words, "function_name", json_string(name));
    spellings_set(p->words, "parameter", formatted("%" PRId64, integer_at(a->json, "parameter")));
    bool is_bool = c->buffer_count > 0 && equal(c->buffers[0].type->name, "bool");
    spellings_set(p->words, "modulus", json_string(is_bool ? "2" : "101"));
    spellings_tag(p->words, name, true);
    spell_all(p->stream, p->words, "function");
    spellings_tag(p->words, name, false);
}

void print_inputs(const program *p, const test_call *c)
{
    if (p->lays_out_memory)
        fprintf(p->stream,
                "memory = np.frombuffer(mmap.mmap(-1, %" PRId64 "), \"uint8\")\nmemory[:] = 0xC7\n",
                place_of_buffer(c, c->buffer_count));
    bool is_made[MAX_BUFFERS] = {0};
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        if (a->kind == ARGUMENT_TENSOR) {
            print_tensor(p, c, a, is_made);
        } else if (a->kind == ARGUMENT_FUNCTION) {
            print_function(p, c, a);
        } else {
            fprintf(p->stream, "%s = ", a->name);
            print_plain_argument(p->stream, a);
            fputc('\n', p->stream);
        }
    }
}
