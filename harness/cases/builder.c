#include "harness/cases/builder.h"

#include "harness/cases/rotation.h"

#include <inttypes.h>
#include <stdlib.h>

void builder_start(builder *b, const char *operation)
{
    *b = (builder){.operation = operation,
                   .json = json_pack("{s:[], s:[], s:s, s:[]}", "buffers", "arguments", "expect",
                                     "result", "outputs")};
}

void builder_release(builder *b)
{
    json_decref(b->json);
    pools_release(&b->patterns);
}

void builder_get_call(const builder *b, test_call *c)
{
    problem p;
    if (!call_parse(c, b->operation, b->json, &b->patterns, &p))
        die("a generated %s call is malformed: %s", b->operation, p.text);
}

static json_t *append(builder *b, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(b->json, list), item);
    return item;
}

json_t *builder_store(builder *b, const element_type *type, const void *elements, int64_t count)
{
    struct pool *pool = &b->patterns.by_width[type->width];
    int64_t start = pool->count;
    pool->count += count;
    pool->data = reallocate(pool->data, (size_t)pool->count, (size_t)type->width);
    memcpy((char *)pool->data + start * type->width, elements, (size_t)(count * type->width));
    return integer_array((int64_t[]){start, count}, 2);
}

view builder_buffer(builder *b, const element_type *type, int64_t length, const uint64_t *bits,
                    int64_t count)
{
    json_t *entry =
        json_pack("{s:s, s:I}", "dtype", type->name, "length", (json_int_t)larger(length, 1));
    if (count > 0) {
        void *elements = allocate((size_t)count, (size_t)type->width);
        for (int64_t i = 0; i < count; i++)
            element_store(type, elements, i, bits[i]);
        json_object_set_new(entry, "pattern", builder_store(b, type, elements, count));
        free(elements);
    }
    int position = (int)json_array_size(json_object_get(b->json, "buffers"));
    append(b, "buffers", entry);
    return reshaped((view){.buffer = position, .type = type}, 1, &length);
}

void builder_grow(builder *b, int number, int64_t length)
{
    json_t *entry = json_array_get(json_object_get(b->json, "buffers"), (size_t)number);
    json_object_set_new(entry, "length", json_integer(larger(length, integer_at(entry, "length"))));
}

void builder_set_element(builder *b, const view *v, int64_t position, uint64_t bits)
{
    const json_t *entry = json_array_get(json_object_get(b->json, "buffers"), (size_t)v->buffer);
    const json_t *range = json_object_get(entry, "pattern");
    int64_t start = json_integer_value(json_array_get(range, 0));
    element_store(v->type, b->patterns.by_width[v->type->width].data,
                  start + view_offset(v, position) % json_integer_value(json_array_get(range, 1)),
                  bits);
}

view reshaped(view v, int rank, const int64_t shape[])
{
    int64_t stride = 1;
    v.rank = rank;
    v.count = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        v.shape[axis] = shape[axis];
        v.strides[axis] = stride;
        v.count *= shape[axis];
        stride *= larger(shape[axis], 1);
    }
    return v;
}

view builder_blank(builder *b, const element_type *type, int rank, const int64_t shape[])
{
    int64_t count = reshaped((view){0}, rank, shape).count;
    return reshaped(builder_buffer(b, type, count, NULL, 0), rank, shape);
}

static json_t *with_view(json_t *entry, view v)
{
    json_object_update_new(entry,
                           json_pack("{s:i, s:I, s:o, s:o}", "buffer", v.buffer, "offset",
                                     (json_int_t)v.offset, "shape", integer_array(v.shape, v.rank),
                                     "strides", integer_array(v.strides, v.rank)));
    return entry;
}

static json_t *add_argument(builder *b, const char *name, const char *kind, const char *key,
                            json_t *value)
{
    return append(b, "arguments",
                  json_pack("{s:s, s:s, s:o*}", "name", name, "kind", kind, key, value));
}

json_t *builder_tensor(builder *b, const char *name, view v)
{
    return with_view(add_argument(b, name, "tensor", "value", NULL), v);
}

json_t *builder_int(builder *b, const char *name, int64_t value)
{
    return add_argument(b, name, "int", "value", json_integer(value));
}

json_t *builder_bool(builder *b, const char *name, bool value)
{
    return add_argument(b, name, "bool", "value", json_boolean(value));
}

json_t *builder_float(builder *b, const char *name, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return add_argument(b, name, "float", "bits", formatted("%016" PRIx64, bits));
}

json_t *builder_dtype(builder *b, const char *name, const element_type *type)
{
    return add_argument(b, name, "dtype", "value", json_string(type->name));
}

json_t *builder_list(builder *b, const char *name, json_t *integers)
{
    return add_argument(b, name, "list", "value", integers);
}

json_t *builder_function(builder *b, const char *name, const char *function, const char *form)
{
    json_t *entry = add_argument(b, name, "function", "function", json_string(function));
    json_object_update_new(entry, json_pack("{s:s, s:i}", "form", form, "parameter", 0));
    return entry;
}

void builder_take_turns(builder *b, int64_t turns)
{
    int64_t last = (int64_t)json_array_size(json_object_get(b->json, "arguments")) - 1;
    json_object_set_new(b->json, "rotation",
                        rotation_to_json((rotation){.turns = turns, .index = last}));
}

void builder_output(builder *b, const char *name, view place, comparison_rule rule)
{
    bool in_place = has_suffix(b->operation, "_");
    json_t *entry = json_pack("{s:s, s:s, s:s, s:s, s:o*}", "name", name, "source",
                              in_place ? "argument" : "result", "rule", "any", "pending_rule",
                              rule_names[rule], "argument", in_place ? json_integer(0) : NULL);
    append(b, "outputs", with_view(entry, place));
}

void builder_expect(builder *b, int position, const void *elements, int64_t count)
{
    test_call c;
    builder_get_call(b, &c);
    json_t *entry = json_array_get(json_object_get(b->json, "outputs"), (size_t)position);
    json_object_set_new(entry, "expected",
                        builder_store(b, c.outputs[position].place.type, elements, count));
    json_object_set(entry, "rule", json_object_get(entry, "pending_rule"));
    json_object_del(entry, "pending_rule");
}
