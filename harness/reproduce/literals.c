#include "harness/reproduce/literals.h"

#include "harness/base/text.h"
#include "harness/cases/describe.h"

#include <inttypes.h>
#include <math.h>

enum {
    LINE_WIDTH = 76,
    SHORTEST_RUN = 64, /* On average. */
};

bool needs_ml_dtypes(const char *dtype)
{
    return equal(dtype, "bfloat16") || has_prefix(dtype, "float8");
}

bool call_needs_ml_dtypes(const test_call *c)
{
    bool needs = false;
    for (int i = 0; i < c->buffer_count; i++)
        needs |= needs_ml_dtypes(c->buffers[i].type->name);
    for (int i = 0; i < c->argument_count; i++)
        needs |= needs_ml_dtypes(text_at(c->arguments[i].json, "value"));
    return needs;
}

/* Jansson's escapes are all Python's too. */
json_t *text_literal(json_t *value)
{
    text_builder text;
    json_dumpf(value, text_begin(&text), JSON_ENCODE_ANY);
    json_decref(value);
    return text_end(&text);
}

json_t *list_literal(const int64_t *values, int count)
{
    text_builder text;
    describe_integers(text_begin(&text), values, count);
    return text_end(&text);
}

static void print_number(FILE *stream, const element_type *type, uint64_t bits)
{
    if (type->fraction_bits && isinf(element_real(type, bits)))
        fputs(bits & element_sign_bit(type) ? "-np.inf" : "np.inf", stream);
    else
        element_print(stream, type, bits);
}

void print_plain_argument(FILE *stream, const argument *a)
{
    const element_type *float64 = element_type_named("float64");
    if (a->kind == ARGUMENT_FLOAT && element_is_nan(float64, a->bits))
        fprintf(stream, "np.uint64(0x%" PRIx64 ").view(\"float64\").item()  # %sNaN", a->bits,
                a->bits & element_sign_bit(float64) ? "-" : "");
    else if (a->kind == ARGUMENT_FLOAT)
        print_number(stream, float64, a->bits);
    else if (a->kind == ARGUMENT_TUPLE && json_array_size(json_object_get(a->json, "value")) == 0)
        fputs("()", stream);
    else
        describe_argument(stream, NULL, a, 0);
}

/* Digits lose a NaN's payload, and a subnormal too where a framework has the processor flush it. */
static bool needs_bits(const element_type *type, bit_pattern p)
{
    bool needs = type->code == kDLComplex;
    for (int64_t i = 0; type->fraction_bits && i < p.count; i++) {
        uint64_t magnitude = element_load(type, p.data, i) & ~element_sign_bit(type);
        needs |= element_is_nan(type, magnitude) ||
                 (magnitude != 0 && magnitude >> type->fraction_bits == 0);
    }
    return needs;
}

/* The end of the run of bit patterns that count up from `start`, or stay the same. */
static int64_t end_of_run(const element_type *type, bit_pattern p, int64_t start)
{
    uint64_t first = element_load(type, p.data, start);
    int64_t end = start + 1;
    uint64_t step = end < p.count && element_load(type, p.data, end) != first;
    while (end < p.count &&
           element_load(type, p.data, end) == first + step * (uint64_t)(end - start))
        end++;
    return end;
}

/* A sweep over a narrow dtype is a few such runs. 0 if this is no sweep. */
static int64_t count_runs(const element_type *type, bit_pattern p)
{
    int64_t runs = 0;
    for (int64_t i = 0; i < p.count; i = end_of_run(type, p, i))
        runs++;
    return type->width <= 2 && runs * SHORTEST_RUN <= p.count ? runs : 0;
}

static void print_runs(FILE *stream, const element_type *type, bit_pattern p)
{
    fputs("np.r_[", stream);
    for (int64_t start = 0, end; start < p.count; start = end) {
        end = end_of_run(type, p, start);
        uint64_t first = element_load(type, p.data, start),
                 last = element_load(type, p.data, end - 1);
        fputs(start ? ", " : "", stream);
        if (first == last)
            fprintf(stream, "[%#" PRIx64 "] * %" PRId64, first, end - start);
        else
            fprintf(stream, "%#" PRIx64 ":%#" PRIx64, first, last + 1);
    }
    fputs("].astype(", stream);
}

static void print_elements(FILE *stream, const element_type *type, bit_pattern p, bool as_bits)
{
    long line_start = ftell(stream);
    fputc('[', stream);
    for (int64_t i = 0; i < p.count; i++) {
        bool wraps = ftell(stream) - line_start > LINE_WIDTH;
        line_start = wraps ? ftell(stream) : line_start;
        fputs(wraps ? ",\n    " : i ? ", " : "", stream);
        if (as_bits)
            fprintf(stream, "0x%0*" PRIx64, 2 * type->width, element_load(type, p.data, i));
        else
            print_number(stream, type, element_load(type, p.data, i));
    }
    fputc(']', stream);
}

json_t *array_literal(const element_type *type, bit_pattern contents, int64_t length)
{
    bit_pattern p = {contents.data, smaller(contents.count, length)};
    bool has_runs = count_runs(type, p) > 0, as_bits = has_runs || needs_bits(type, p);
    text_builder text;
    FILE *stream = text_begin(&text);
    fputs(p.count < length ? "np.resize(" : "", stream);
    if (has_runs) {
        print_runs(stream, type, p);
    } else {
        fputs("np.array(", stream);
        print_elements(stream, type, p, as_bits);
        fputs(", ", stream);
    }
    if (as_bits)
        fprintf(stream, "\"uint%d\").view(", 8 * type->width);
    fprintf(stream, "\"%s\")", type->name);
    if (p.count < length)
        fprintf(stream, ", %" PRId64 ")", length);
    return text_end(&text);
}

int64_t literal_length(const element_type *type, bit_pattern contents, int64_t length)
{
    bit_pattern p = {contents.data, smaller(contents.count, length)};
    return count_runs(type, p) ? 2 * count_runs(type, p) : p.count;
}
