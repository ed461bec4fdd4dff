#include "harness/judge/errors.h"

#include "harness/base/text.h"
#include "harness/judge/explain.h"

#include <math.h>
#include <stdlib.h>

enum {
    LAST_BINADE = 20, /* The inputs beyond 2^20, and those below 2^-20, share a point. */
    BINADES = 2 * LAST_BINADE + 1,
};

/* The largest among some elements, in ulps of the rounded true result. */
typedef struct {
    bool is_set, is_past[BOUND_COUNT];
    double at, error, bounds[BOUND_COUNT];
    int64_t position; /* Of that error. */
} point;

/* Zeros and subnormals are left out, or a device that flushes would show nothing else. */
static bool is_normal(const element_type *type, uint64_t bits)
{
    uint64_t size = bits & ~element_sign_bit(type);
    return size >> type->fraction_bits != 0 && size < element_overflow(type);
}

static double largest_result(const output *o)
{
    double largest = 0;
    for (int64_t i = 0; i < o->expected.count; i++) {
        uint64_t bits = element_load(o->place.type, o->expected.data, i);
        if (is_normal(o->place.type, bits))
            largest = fmax(largest, fabs(element_real(o->place.type, bits)));
    }
    return largest;
}

/* The ulps are those of `scale`, if that is larger than the element. */
static void add_element(point *p, const output *o, int64_t position, double scale,
                        const arena *memory)
{
    const element_type *type = o->place.type;
    uint64_t nearest = element_load(type, o->expected.data, position % o->expected.count);
    if (!is_normal(type, nearest))
        return;
    const char *results = arena_buffer(memory, o->place.buffer);
    double got = element_real(type, element_load(type, results, view_offset(&o->place, position)));
    double right = element_real(type, nearest), ulp = element_ulp(type, fmax(fabs(right), scale));
    double error = fabs(got - right) / ulp;
    error = isnan(error) ? INFINITY : error;
    if (!p->is_set || error > p->error) {
        p->error = error;
        p->position = position;
    }
    for (int bound = 0; bound < BOUND_COUNT; bound++) {
        double low = element_real(type, limit_at(o, bound, 0, position));
        double high = element_real(type, limit_at(o, bound, 1, position));
        double allowed = low <= high ? fmax(right - low, high - right) / ulp : INFINITY;
        p->bounds[bound] = fmax(p->bounds[bound], allowed);
        p->is_past[bound] |= low <= high && !(low <= got && got <= high);
    }
    p->is_set = true;
}

/* The point of the input's binade and sign, or NULL. */
static point *point_of_input(point points[], const test_call *c, int64_t position)
{
    const argument *x = c->arguments;
    uint64_t bits;
    if (x->kind != ARGUMENT_TENSOR || !x->tensor.type->fraction_bits ||
        !input_at(c, x, &c->outputs->place, position, &bits) || !is_normal(x->tensor.type, bits))
        return NULL;
    double input = element_real(x->tensor.type, bits);
    int binade = (int)larger(-LAST_BINADE, smaller(ilogb(input), LAST_BINADE));
    point *p = &points[input > 0 ? BINADES + LAST_BINADE + binade : LAST_BINADE - binade];
    p->at = copysign(ldexp(1, binade), input);
    return p;
}

/* "x = 2.5, y = -3.0" */
static json_t *inputs_at(const test_call *c, int64_t position)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        uint64_t bits;
        if (a->kind == ARGUMENT_TENSOR && input_at(c, a, &c->outputs->place, position, &bits)) {
            fprintf(stream, "%s%s = ", a == c->arguments ? "" : ", ", a->name);
            element_print(stream, a->tensor.type, bits);
        }
    }
    return text_end(&text);
}

/* "gelu tanh" */
static json_t *function_of(const test_call *c)
{
    json_auto_t *words = json_pack("[s]", c->operation);
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++)
        if (a->kind == ARGUMENT_STR)
            json_array_append(words, json_object_get(a->json, "value"));
    return joined(words, " ");
}

/* A sweep of the length k has "sweep-k-64" in its name. */
static int64_t swept_length(const test_case *t, const char *sweep, char name[32])
{
    int end = 0;
    if (sscanf(sweep, "sweep-%31[^-]-%n", name, &end) != 1 || end == 0 || !t->declaration)
        return 0;
    AUTO_FREE char *key = format("%s.length", name);
    return *value_of(&t->declaration->vocabulary, &t->conditions, key)
               ? strtoll(sweep + end, NULL, 10)
               : 0;
}

json_t *measure_errors(const test_case *t, const test_call *c, const arena *memory)
{
    const output *o = c->outputs;
    const char *what = strrchr(t->id, '/'), *sweep = what ? strstr(what, "sweep") : NULL;
    if (!sweep || c->argument_count == 0 || c->output_count == 0 || o->rule != RULE_BOUND ||
        !o->place.type->fraction_bits)
        return NULL;
    char name[32];
    int64_t length = swept_length(t, sweep, name);
    double scale = length ? largest_result(o) : 0; /* In a norm, some elements cancel. */
    point points[2 * BINADES] = {{.at = (double)length}}, *worst = NULL;
    for (int64_t position = 0; position < o->place.count; position++) {
        point *p = length ? points : point_of_input(points, c, position);
        if (p)
            add_element(p, o, position, scale, memory);
    }
    json_auto_t *rows = json_array();
    bool is_wrong = false, is_inaccurate = false;
    for (point *p = points; p < points + COUNT_OF(points); p++) {
        if (!p->is_set)
            continue;
        is_wrong |= p->is_past[BOUND_CORE];
        is_inaccurate |= p->is_past[BOUND_STRICT];
        worst = !worst || p->error > worst->error ? p : worst;
        json_array_append_new(rows, json_pack("[f, o, o, o]", p->at, finite_or_null(p->error),
                                              finite_or_null(p->bounds[BOUND_CORE]),
                                              finite_or_null(p->bounds[BOUND_STRICT])));
    }
    if (!worst)
        return NULL;
    const char *past = is_wrong ? "core" : is_inaccurate ? "strict" : NULL;
    return json_pack("{s:o, s:s, s:s, s:O, s:s*, s:o}", "function", function_of(c), "dtype",
                     o->place.type->name, length ? "length" : "input",
                     length ? name : c->arguments->name, "points", rows, "past", past, "worst",
                     length ? formatted("%s = %lld", name, (long long)length)
                            : inputs_at(c, worst->position));
}
