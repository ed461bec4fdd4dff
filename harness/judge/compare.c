#include "harness/judge/compare.h"

#include "harness/base/digest.h"
#include "harness/cases/view_row.h"

#include <math.h>

bool elements_match(const element_type *type, comparison_rule rule, uint64_t expected, uint64_t got)
{
    if (got == expected)
        return true;
    if (rule == RULE_BITS || rule == RULE_OTHER || !type->fraction_bits)
        return false;
    uint64_t sign = element_sign_bit(type);
    bool both_nan = element_is_nan(type, expected) && element_is_nan(type, got);
    if (rule == RULE_SIGNED)
        return both_nan && ((expected ^ got) & sign) == 0;
    return both_nan || (rule != RULE_COMPUTED && ((expected | got) & ~sign) == 0);
}

/* Zeros, infinities and NaNs have no neighbours that would do. But infinity is the neighbour of the
 * largest number, since an error of an ulp may overflow there. */
static bool is_near(const output *o, uint64_t expected, uint64_t got)
{
    const element_type *type = o->place.type;
    uint64_t sign = element_sign_bit(type), a = expected & ~sign, b = got & ~sign;
    return o->ulps > 0 && type->fraction_bits && !((expected ^ got) & sign) && a > 0 &&
           a < element_overflow(type) && b <= element_overflow(type) &&
           !element_is_nan(type, got) && (a > b ? a - b : b - a) <= (uint64_t)o->ulps;
}

static bool is_within_bound(const output *o, int64_t position, uint64_t got, comparison *result)
{
    const element_type *type = o->place.type;
    struct {
        double high, low, bound;
    } exact;
    memcpy(&exact, (const char *)o->tolerances.data + position * (int64_t)sizeof exact,
           sizeof exact);
    long double error = fabsl((long double)element_real(type, got) - exact.high - exact.low);
    double ulp = element_ulp(type, exact.high);
    result->ulps = isfinite(error) ? fmax(result->ulps, (double)(error / ulp)) : INFINITY;
    return error <= exact.bound;
}

/* Where the rule lets a NaN be any NaN, two runs or two devices may differ in it. */
static uint64_t bits_that_count(const output *o, uint64_t got)
{
    const element_type *type = o->place.type;
    if (o->rule == RULE_BITS || !type->fraction_bits || !element_is_nan(type, got))
        return got;
    uint64_t sign = element_sign_bit(type);
    return (o->rule == RULE_SIGNED ? got & sign : 0) | (sign - 1);
}

void comparison_add_wrong(comparison *result, const output *o, int64_t position, uint64_t got)
{
    if (result->visit) {
        result->visit(result->context, position, got);
    } else {
        digest_add(&result->digest, (uint64_t)position);
        digest_add(&result->digest, bits_that_count(o, got));
    }
    if (result->wrong++ == 0) {
        result->first = position;
        result->got = got;
    }
}

/* Elements [start, start + count) of the output, which do not wrap around the expected pattern. */
static void compare_run(const output *o, const char *memory, int64_t stride, int64_t start,
                        int64_t count, comparison *result)
{
    const element_type *type = o->place.type;
    const char *expected = (const char *)o->expected.data + start % o->expected.count * type->width;
    if (o->rule != RULE_SUM && stride == 1 &&
        memcmp(memory, expected, (size_t)(count * type->width)) == 0)
        return;
    for (int64_t i = 0; i < count; i++) {
        uint64_t got = element_load(type, memory, i * stride);
        uint64_t wanted = element_load(type, expected, i);
        bool right = o->rule == RULE_SUM && !element_is_nan(type, wanted)
                         ? is_within_bound(o, start + i, got, result)
                         : elements_match(type, o->rule, wanted, got);
        for (int64_t at = start + i; !right && at < o->others.count; at += o->place.count)
            right = elements_match(type, o->rule, element_load(type, o->others.data, at), got);
        if (right)
            continue;
        result->saturated += type->code == OC_DL_FLOAT8_E5M2 && isinf(element_real(type, wanted)) &&
                             got == wanted - 1;
        comparison_add_wrong(result, o, start + i, got);
        if (is_near(o, wanted, got)) {
            result->near++;
        } else if (result->wrong - result->near == 1) {
            result->first = start + i; /* It says more than any near one before it. */
            result->got = got;
        }
    }
}

static void compare_rows(const output *o, const arena *memory, comparison *result)
{
    const view *v = &o->place;
    const char *base = arena_buffer(memory, v->buffer);
    for (view_row row = first_row(v); row.start < v->count; next_row(&row)) {
        for (int64_t i = 0, count; i < row.length; i += count) {
            int64_t start = row.start + i;
            count = smaller(row.length - i, o->expected.count - start % o->expected.count);
            compare_run(o, base + (row.offset + i * row.stride) * v->type->width, row.stride, start,
                        count, result);
        }
    }
}

static bool keeps_negative_zeros(const output *o, const arena *memory)
{
    const view *v = &o->place;
    const char *base = arena_buffer(memory, v->buffer);
    uint64_t zero = element_sign_bit(v->type);
    int64_t surplus = 0;
    for (int64_t i = 0; i < v->count; i++)
        surplus += (element_load(v->type, base, view_offset(v, i)) == zero) -
                   (element_load(v->type, o->expected.data, i % o->expected.count) == zero);
    return surplus == 0;
}

void compare_elements(const output *o, const arena *memory, comparison *result)
{
    output held = *o;
    if (o->rule == RULE_REORDERED && !keeps_negative_zeros(o, memory))
        held.rule = RULE_COMPUTED;
    compare_rows(&held, memory, result);
}

comparison compare_output(const output *o, const arena *memory)
{
    const view *v = &o->place;
    const char *base = arena_buffer(memory, v->buffer);
    comparison result = {0};
    if (o->rule == RULE_BOUND) {
        for (int bound = 0; bound < BOUND_COUNT && result.wrong == 0; bound++)
            compare_to_bound(o, bound, memory, &result);
        return result;
    }
    if (o->has_digest) {
        result.digest = digest_of_output(o, base);
        result.wrong = result.digest != o->digest;
        return result;
    }
    if (!expects_elements(o)) {
        for (int64_t i = 0; i < v->count; i++)
            digest_add(&result.digest,
                       bits_that_count(o, element_load(v->type, base, view_offset(v, i))));
        return result;
    }
    compare_elements(o, memory, &result);
    return result;
}
