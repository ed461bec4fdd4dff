/* Works out the symptoms of an output's wrong elements. */
#include "harness/judge/compare.h"
#include "harness/judge/explain.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEW_WRONG = 3,
    MOST_SOURCES = 1 << 17, /* Elements of each pattern in which a misplaced one is looked for. */
};

typedef struct {
    const test_call *call;
    const output *output;
    bool is_near; /* The bound that it breaks is only about accuracy. */
    uint64_t *sources;
    size_t source_count;
    bool has_more_sources; /* So an element may be misplaced without our knowing. */
    symptoms found;
} diagnosis;

static int compare_bits(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void add_sources(diagnosis *d, bit_pattern p)
{
    int64_t count = smaller(p.count, MOST_SOURCES);
    d->has_more_sources |= count < p.count;
    d->sources = reallocate(d->sources, d->source_count + (size_t)count + 1, sizeof *d->sources);
    for (int64_t i = 0; i < count; i++)
        d->sources[d->source_count++] = element_load(d->output->place.type, p.data, i);
}

/* Whether the result or an operand has it somewhere. */
static bool is_elsewhere(diagnosis *d, uint64_t bits)
{
    if (!d->sources) {
        add_sources(d, d->output->expected);
        for (const buffer *b = d->call->buffers; b < d->call->buffers + d->call->buffer_count; b++)
            if (b->type == d->output->place.type)
                add_sources(d, b->contents);
        qsort(d->sources, d->source_count, sizeof *d->sources, compare_bits);
    }
    return bsearch(&bits, d->sources, d->source_count, sizeof bits, compare_bits);
}

static bool is_subnormal(const element_type *type, uint64_t bits)
{
    uint64_t size = bits & ~element_sign_bit(type);
    return size > 0 && size < UINT64_C(1) << type->fraction_bits;
}

static bool has_subnormal_input(const diagnosis *d, int64_t position)
{
    uint64_t bits;
    FOR_EACH (listed, json_object_get(d->output->json, "inputs")) {
        const argument *a = &d->call->arguments[json_integer_value(listed)];
        if (a->kind == ARGUMENT_TENSOR &&
            input_at(d->call, a, &d->output->place, position, &bits) &&
            is_subnormal(a->tensor.type, bits))
            return true;
    }
    return false;
}

/* Whether rounding to so many significant bits, in any direction, can give that. */
static bool is_cut_to(int bits, long double right, long double got)
{
    int exponent;
    long double scaled = ldexpl(frexpl(got, &exponent), bits);
    return scaled == rintl(scaled) && fabsl(got - right) < ldexpl(1, exponent - bits) && got != 0;
}

static unsigned of_floats(const element_type *type, uint64_t expected, uint64_t got)
{
    double right = element_real(type, expected), own = element_real(type, got);
    uint64_t sign = element_sign_bit(type), differing = expected ^ got;
    if (isnan(right) && isnan(own))
        return differing & sign ? 1U << SYMPTOM_NAN_SIGN | 1U << SYMPTOM_SIGN
                                : 1U << SYMPTOM_NAN_PAYLOAD;
    bool is_narrowed = false;
    bool is_near = fabs(own - right) * 128 <= fabs(own);
    for (const int *bits = (const int[]){8, 11, 24, 0}; is_near && *bits; bits++)
        is_narrowed |= *bits < type->fraction_bits && is_cut_to(*bits, right, own);
    is_narrowed |= type->width == 8 && (double)(float)right == own;
    bool is_saturated =
        !isfinite(right) && (got & ~sign) == element_overflow(type) - 1 && !(differing & sign);
    return (differing == sign) << SYMPTOM_SIGN |
           (differing == sign && own == 0) << SYMPTOM_ZERO_SIGN |
           (own == 0 && is_subnormal(type, expected)) << SYMPTOM_FLUSHED |
           !!isnan(own) << SYMPTOM_NAN | (isnan(right) && !is_saturated) << SYMPTOM_NAN_LOST |
           (isinf(own) && isfinite(right)) << SYMPTOM_OVERFLOW | is_saturated << SYMPTOM_SATURATED |
           is_narrowed << SYMPTOM_NARROWED |
           (got == expected + 1 || expected == got + 1) << SYMPTOM_ROUNDED;
}

static unsigned of_integers(const element_type *type, uint64_t expected, uint64_t got)
{
    int64_t right = element_integer(type, expected), own = element_integer(type, got);
    uint64_t highest = (element_sign_bit(type) << (type->code != kDLInt)) - 1;
    bool is_at_an_end = got == highest || (type->code == kDLInt && got == highest + 1) ||
                        (own == INT32_MAX && right > own) || (own == INT32_MIN && right < own);
    bool is_narrowed = own == (int32_t)right || own == (int16_t)right ||
                       is_cut_to(24, right, own) || is_cut_to(53, right, own);
    return ((uint64_t)own == -(uint64_t)right) << SYMPTOM_SIGN | is_at_an_end << SYMPTOM_SATURATED |
           is_narrowed << SYMPTOM_NARROWED |
           (type->code != OC_DL_BOOL && (got == expected + 1 || expected == got + 1))
               << SYMPTOM_ROUNDED;
}

/* A costly symptom is worth a look if the element has no better one, or all others have it. */
static bool matters(const diagnosis *d, unsigned own, int symptom)
{
    return !(own & ((1U << symptom) - 1)) || !(d->found.lacked >> symptom & 1);
}

static void examine(void *context, int64_t position, uint64_t got)
{
    diagnosis *d = context;
    if (d->found.telling >> SYMPTOM_VALUE)
        return; /* Nothing else can explain them all. */
    const output *o = d->output;
    const element_type *type = o->place.type;
    uint64_t expected = element_load(type, o->expected.data, position % o->expected.count);
    bool is_float = type->fraction_bits,
         is_zero = !(is_float ? got & ~element_sign_bit(type) : got);
    unsigned own = (is_float ? of_floats : of_integers)(type, expected, got) | 1U << SYMPTOM_VALUE;
    if (is_zero && matters(d, own, SYMPTOM_FLUSHED))
        own |= has_subnormal_input(d, position) << SYMPTOM_FLUSHED;
    if (matters(d, own, SYMPTOM_UNWRITTEN)) {
        const buffer *b = &d->call->buffers[o->place.buffer];
        own |= (got == buffer_initial(b, view_offset(&o->place, position))) << SYMPTOM_UNWRITTEN;
    }
    if (is_float && (d->is_near || o->rule == RULE_SUM)) {
        double right = element_real(type, expected), error = fabs(element_real(type, got) - right);
        own |= (d->is_near ? isfinite(error) != 0 : error < fabs(right) / 8) << SYMPTOM_ROUNDED;
    }
    if (o->rule != RULE_BOUND && matters(d, own, SYMPTOM_MISPLACED))
        own |= is_elsewhere(d, got) << SYMPTOM_MISPLACED;
    symptoms_add(&d->found, symptoms_of_one(own));
}

symptoms diagnose(const test_call *c, const output *o, int bound, const arena *memory)
{
    diagnosis d = {.call = c, .output = o, .is_near = bound == BOUND_STRICT};
    comparison result = {.visit = examine, .context = &d};
    if (o->rule == RULE_BOUND)
        compare_to_bound(o, bound, memory, &result);
    else
        compare_elements(o, memory, &result);
    free(d.sources);
    int symptom = main_symptom(d.found);
    bool is_shared = symptom != SYMPTOM_VALUE && !(d.found.lacked >> symptom & 1);
    d.found.is_firm =
        (is_shared || !d.has_more_sources) &&
        (symptom < SYMPTOM_SIGN || (result.wrong > FEW_WRONG && o->place.type->width > 1));
    return d.found;
}
