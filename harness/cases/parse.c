/* Parses a call. Case files come from other people, so nothing in one is trusted. */
#include "harness/cases/call.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

/* The most elements in a buffer or a view. Sums of such sizes cannot overflow. */
static const int64_t longest = INT64_C(1) << 36;

const char *const rule_names[] = {"bits", "signed",    "computed", "reordered", "value",     "sum",
                                  "any",  "unchanged", "other",    "bound",     "positions", NULL};
const char *const limit_names[BOUND_COUNT][2] = {{"core_low", "core_high"},
                                                 {"strict_low", "strict_high"}};
static const char *const source_names[] = {"result", "argument", "memory", NULL};
static const char *const expectation_names[] = {"result", "refusal", "failure", "harmless", NULL};
static const char *const kind_names[] = {"none", "bool",  "int",   "float", "tensor", "function",
                                         "list", "tuple", "dtype", "str",   NULL};

typedef struct {
    test_call *call;
    const pools *pools;
    problem *problem;
} parser;

/* The position of a member's value among `names`, or -1. */
static int parse_choice(const parser *in, const json_t *json, const char *key,
                        const char *const names[])
{
    int choice = find_name(names, text_at(json, key));
    if (choice < 0)
        describe_problem(in->problem, "\"%s\" is missing or has the unknown value \"%s\"", key,
                         text_at(json, key));
    return choice;
}

/* It is not empty, and has only letters, digits and the `others`. */
static bool is_made_of(const char *text, const char *others)
{
    const char *c = text;
    while (*c && (isalnum((unsigned char)*c) || strchr(others, *c)))
        c++;
    return c > text && !*c;
}

/* Names are printed into code, so they must be identifiers. */
static bool parse_name(const parser *in, const json_t *json, const char *key, const char **name)
{
    *name = text_at(json, key);
    return is_made_of(*name, "_") || REJECT(in->problem, "\"%s\" must be an identifier", key);
}

static bool parse_pattern(const parser *in, const json_t *json, const char *key, int width,
                          int64_t fewest, bit_pattern *result)
{
    json_int_t start, count;
    if (!in->pools)
        return true;
    if (!unpack(json, in->problem, "{s:[II!]}", key, &start, &count))
        return false;
    const struct pool *pool = &in->pools->by_width[width];
    if (start < 0 || count < fewest || count > pool->count - start)
        return REJECT(in->problem,
                      "\"%s\" = [%lld, %lld] is too short, or outside the %" PRId64
                      " elements of bits%d",
                      key, start, count, pool->count, 8 * width);
    if (in->pools->fetch)
        in->pools->fetch(in->pools->source, width, start, count);
    *result = (bit_pattern){count ? (const char *)pool->data + start * width : NULL, count};
    return true;
}

static bool parse_patches(const parser *in, const json_t *patches, buffer *b)
{
    if (json_array_size(patches) == 0 || json_array_size(patches) > MAX_PATCHES)
        return REJECT(in->problem, "\"patches\" must list 1 to %d patches", MAX_PATCHES);
    int64_t free_from = 0;
    FOR_EACH (json, patches) {
        struct patch *patch = &b->patches[b->patch_count++];
        *patch = (struct patch){.offset = integer_at(json, "offset")};
        if (!parse_pattern(in, json, "pattern", b->type->width, 1, &patch->contents))
            return false;
        if (!in->pools) /* A worker with a device must know where the holes start. */
            patch->contents.count =
                json_integer_value(json_array_get(json_object_get(json, "pattern"), 1));
        if (patch->offset < free_from || patch->offset > b->length - patch->contents.count)
            return REJECT(in->problem, "a patch is out of order or outside its buffer");
        free_from = patch->offset + patch->contents.count;
    }
    return true;
}

static bool parse_buffer(const parser *in, const json_t *json, buffer *b)
{
    b->type = element_type_named(text_at(json, "dtype"));
    b->length = integer_at(json, "length");
    b->contents = (bit_pattern){0};
    b->patch_count = 0;
    if (!b->type)
        return REJECT(in->problem, "a buffer has the unknown dtype \"%s\"", text_at(json, "dtype"));
    if (b->length < 1 || b->length > longest)
        return REJECT(in->problem, "a buffer's length, %" PRId64 ", is outside [1, 2^36]",
                      b->length);
    if (json_object_get(json, "pattern"))
        return parse_pattern(in, json, "pattern", b->type->width, 1, &b->contents);
    const json_t *patches = json_object_get(json, "patches");
    return !patches || parse_patches(in, patches, b);
}

static bool is_integer_list(const json_t *list)
{
    FOR_EACH (item, list)
        if (!json_is_integer(item))
            return false;
    return json_is_array(list);
}

static bool lies_inside(view *v, int64_t length)
{
    int64_t low = v->offset, high = v->offset, nonempty = 1;
    bool inside = v->offset >= 0 && v->offset < length;
    v->count = 1;
    for (int axis = 0; inside && axis < v->rank; axis++) {
        int64_t steps = larger(v->shape[axis], 1) - 1, reach;
        if (v->shape[axis] < 0 || steps >= longest / nonempty || v->strides[axis] < -longest ||
            v->strides[axis] > longest || __builtin_mul_overflow(steps, v->strides[axis], &reach) ||
            reach < -longest || reach > longest)
            return false;
        nonempty *= steps + 1;
        v->count *= v->shape[axis];
        *(reach < 0 ? &low : &high) += reach;
    }
    return inside && (v->count == 0 || (low >= 0 && high < length));
}

static bool parse_view(const parser *in, const json_t *json, const char *name, view *v)
{
    json_int_t number, offset;
    json_t *shape, *strides;
    if (!unpack(json, in->problem, "{s:I, s:I, s:o, s:o}", "buffer", &number, "offset", &offset,
                "shape", &shape, "strides", &strides))
        return false;
    if (number < 0 || number >= in->call->buffer_count)
        return REJECT(in->problem, "%s is in buffer %lld, which does not exist", name, number);
    if (!is_integer_list(shape) || !is_integer_list(strides) || json_array_size(shape) > MAX_RANK ||
        json_array_size(shape) != json_array_size(strides))
        return REJECT(in->problem, "%s needs a shape and strides of one rank, at most %d", name,
                      MAX_RANK);
    v->buffer = (int)number;
    v->type = in->call->buffers[number].type;
    v->offset = offset;
    v->rank = (int)json_array_size(shape);
    for (int axis = 0; axis < v->rank; axis++) {
        v->shape[axis] = json_integer_value(json_array_get(shape, (size_t)axis));
        v->strides[axis] = json_integer_value(json_array_get(strides, (size_t)axis));
    }
    return lies_inside(v, in->call->buffers[number].length) ||
           REJECT(in->problem, "the view %s reaches outside its buffer, or exceeds 2^36 elements",
                  name);
}

static bool parse_hexadecimal(const char *text, uint64_t *bits)
{
    *bits = strtoull(text, NULL, 16);
    return strlen(text) == 16 && strspn(text, "0123456789abcdef") == 16;
}

static bool parse_argument(const parser *in, const json_t *json, argument *a)
{
    static const char *const forms[] = {"element", "block", NULL};
    int kind = parse_choice(in, json, "kind", kind_names);
    if (kind < 0 || !parse_name(in, json, "name", &a->name))
        return false;
    const json_t *value = json_object_get(json, "value");
    const char *text = text_at(json, "bits");
    a->json = json;
    a->kind = (argument_kind)kind;
    switch (a->kind) {
    case ARGUMENT_NONE:
        return true;
    case ARGUMENT_BOOL:
        a->bits = json_is_true(value);
        return json_is_boolean(value) || REJECT(in->problem, "%s needs a bool value", a->name);
    case ARGUMENT_INT:
        a->bits = (uint64_t)json_integer_value(value);
        return json_is_integer(value) || REJECT(in->problem, "%s needs an int value", a->name);
    case ARGUMENT_FLOAT:
        return parse_hexadecimal(text, &a->bits) ||
               REJECT(in->problem, "%s needs \"bits\" of 16 hexadecimal digits", a->name);
    case ARGUMENT_TENSOR:
        return parse_view(in, json, a->name, &a->tensor);
    case ARGUMENT_FUNCTION:
        return parse_name(in, json, "function", &text) &&
               parse_choice(in, json, "form", forms) >= 0;
    case ARGUMENT_DTYPE:
        return element_type_named(text_of(value)) ||
               REJECT(in->problem, "%s is the unknown dtype \"%s\"", a->name, text_of(value));
    case ARGUMENT_STR:
        return is_made_of(text_of(value), "_.+-") ||
               REJECT(in->problem, "%s needs a word as its value", a->name);
    default:
        return is_integer_list(value) || REJECT(in->problem, "%s needs a list of ints", a->name);
    }
}

/* What "by_dtype" has for a dtype: a range, a digest, or nothing if no elements are expected. */
static bool parse_in_dtype(const parser *in, output *o, const element_type *type)
{
    const json_t *all = json_object_get(o->json, "by_dtype");
    o->expected = o->others = (bit_pattern){0};
    o->has_digest = expects_elements(o) && parse_hexadecimal(text_at(all, type->name), &o->digest);
    return o->has_digest || !expects_elements(o) ||
           parse_pattern(in, all, type->name, type->width, o->place.count > 0, &o->expected);
}

/* Such a result is put at the start of its buffer, whatever its dtype. */
static bool parse_other_dtypes(const parser *in, const output *o)
{
    const buffer *b = &in->call->buffers[o->place.buffer];
    json_t *others = json_object_get(o->json, "by_dtype"), *unused;
    bool is_alone = o->source == FROM_RESULT && !b->contents.data && b->patch_count == 0;
    for (const output *each = in->call->outputs; each < o; each++)
        is_alone &= each->place.buffer != o->place.buffer;
    for (const argument *a = in->call->arguments;
         a < in->call->arguments + in->call->argument_count; a++)
        is_alone &= a->kind != ARGUMENT_TENSOR || a->tensor.buffer != o->place.buffer;
    if (others && o->source != FROM_ARGUMENT &&
        (!is_alone || (o->rule > RULE_VALUE && o->rule != RULE_POSITIONS) || o->place.offset != 0 ||
         !view_is_dense(&o->place) || b->length * b->type->width != 8 * larger(1, o->place.count)))
        return REJECT(in->problem,
                      "%s has \"by_dtype\", so it must be a row-major result with an exact rule, "
                      "alone in a buffer of 8 bytes for each element",
                      o->name);
    const char *name;
    json_object_foreach (others, name, unused) {
        const element_type *type = element_type_named(name);
        if (!type)
            return REJECT(in->problem, "\"by_dtype\" has the unknown dtype \"%s\"", name);
        output scratch = *o;
        if (!parse_in_dtype(in, &scratch, type))
            return false;
    }
    return true;
}

bit_pattern expected_in_dtype(test_call *c, const output *o, const element_type *type)
{
    bit_pattern found = {0};
    parse_pattern(&(parser){c, c->patterns, &(problem){{0}}}, json_object_get(o->json, "by_dtype"),
                  type->name, type->width, 1, &found);
    return found;
}

void call_adopt_dtype(test_call *c, output *o, const char *dtype)
{
    const json_t *others = json_object_get(o->json, "by_dtype");
    if (o->source != FROM_RESULT || !json_object_get(others, dtype))
        return;
    buffer *b = &c->buffers[o->place.buffer];
    b->type = o->place.type = element_type_named(dtype);
    b->length = 8 * larger(1, o->place.count) / b->type->width;
    parse_in_dtype(&(parser){c, c->patterns, &(problem){{0}}}, o, b->type);
}

/* They are positions in the first argument, of the elements that the output before has. */
static bool parse_positions(const parser *in, output *o)
{
    const argument *x = in->call->arguments;
    int64_t axis = integer_at(o->json, "axis");
    bool fits = o > in->call->outputs && in->call->argument_count > 0 &&
                x->kind == ARGUMENT_TENSOR && o[-1].place.type == x->tensor.type &&
                o[-1].place.count == o->place.count && x->tensor.rank == o->place.rank &&
                axis >= 0 && axis < o->place.rank && !o->place.type->fraction_bits;
    for (int i = 0; fits && i < o->place.rank; i++)
        fits = i == axis || o->place.shape[i] == x->tensor.shape[i];
    o->axis = (int)axis;
    return fits || REJECT(in->problem, "%s cannot be positions along its \"axis\"", o->name);
}

static bool parse_output(const parser *in, const json_t *json, output *o)
{
    int rule = parse_choice(in, json, "rule", rule_names);
    int source = parse_choice(in, json, "source", source_names);
    if (rule < 0 || source < 0 || !parse_name(in, json, "name", &o->name) ||
        !parse_view(in, json, o->name, &o->place))
        return false;
    o->json = json;
    o->rule = (comparison_rule)rule;
    o->source = (output_source)source;
    o->expected = o->others = o->tolerances = (bit_pattern){0};
    memset(o->limits, 0, sizeof o->limits);
    o->has_digest = o->rule <= RULE_VALUE && json_object_get(json, "digest");
    int64_t of = integer_at(json, "argument"), count = o->place.count;
    if (o->source == FROM_ARGUMENT && (of < 0 || of >= in->call->argument_count ||
                                       in->call->arguments[of].kind != ARGUMENT_TENSOR))
        return REJECT(in->problem, "%s does not name a tensor argument", o->name);
    FOR_EACH (input, json_object_get(json, "inputs"))
        if (!json_is_integer(input) || json_integer_value(input) < 0 ||
            json_integer_value(input) >= in->call->argument_count)
            return REJECT(in->problem, "the \"inputs\" of %s must be positions of arguments",
                          o->name);
    if (!parse_other_dtypes(in, o))
        return false;
    o->ulps = integer_at(json, "ulps");
    if (!expects_elements(o))
        return o->rule != RULE_POSITIONS || parse_positions(in, o);
    if (o->has_digest)
        return parse_hexadecimal(text_at(json, "digest"), &o->digest) ||
               REJECT(in->problem, "%s needs a \"digest\" of 16 hexadecimal digits", o->name);
    if (o->rule == RULE_SUM && !o->place.type->fraction_bits)
        return REJECT(in->problem, "%s has the rule sum, but is not a float", o->name);
    for (int i = 0; o->rule == RULE_BOUND && i < 2 * BOUND_COUNT; i++)
        if (!parse_pattern(in, json, limit_names[i / 2][i % 2], o->place.type->width, count > 0,
                           &o->limits[i / 2][i % 2]))
            return false;
    if (json_object_get(json, "others") &&
        !parse_pattern(in, json, "others", o->place.type->width, count, &o->others))
        return false;
    return parse_pattern(in, json, "expected", o->place.type->width, count > 0, &o->expected) &&
           (o->rule != RULE_SUM ||
            parse_pattern(in, json, "tolerances", sizeof(double), 3 * count, &o->tolerances));
}

static const json_t *parse_list(const parser *in, const char *key, size_t most)
{
    const json_t *list = json_object_get(in->call->json, key);
    if (json_is_array(list) && json_array_size(list) <= most)
        return list;
    describe_problem(in->problem, "\"%s\" must be a list of at most %zu", key, most);
    return NULL;
}

bool call_parse(test_call *c, const char *operation, const json_t *json, const pools *from,
                problem *p)
{
    const parser in = {c, from, p};
    c->json = json;
    c->patterns = from;
    c->operation = operation;
    c->buffer_count = c->argument_count = c->output_count = 0;
    const json_t *buffers = parse_list(&in, "buffers", MAX_BUFFERS);
    const json_t *arguments = parse_list(&in, "arguments", MAX_ARGUMENTS);
    const json_t *outputs = parse_list(&in, "outputs", MAX_OUTPUTS);
    int expect = from ? parse_choice(&in, json, "expect", expectation_names) : EXPECT_RESULT;
    if (!buffers || !arguments || !outputs || expect < 0)
        return false;
    c->expect = (expectation)expect;
    FOR_EACH (each, buffers)
        if (!parse_buffer(&in, each, &c->buffers[c->buffer_count++]))
            return false;
    FOR_EACH (each, arguments)
        if (!parse_argument(&in, each, &c->arguments[c->argument_count++]))
            return false;
    FOR_EACH (each, outputs)
        if (!parse_output(&in, each, &c->outputs[c->output_count++]))
            return false;
    return true;
}
