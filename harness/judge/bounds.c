/* The rule `bound`: each element lies between two limits. */
#include "harness/cases/view_row.h"
#include "harness/judge/compare.h"

#include <math.h>

static uint64_t repeated_at(const output *o, bit_pattern p, int64_t position)
{
    return element_load(o->place.type, p.data, position < p.count ? position : position % p.count);
}

uint64_t limit_at(const output *o, int bound, int end, int64_t position)
{
    return repeated_at(o, o->limits[bound][end], position);
}

/* A long double holds every int64. */
static long double number_of(const element_type *type, uint64_t bits)
{
    return type->fraction_bits ? element_real(type, bits)
                               : (long double)element_integer(type, bits);
}

static bool is_within(const output *o, int bound, int64_t position, uint64_t bits, margin *m)
{
    const element_type *type = o->place.type;
    long double low = number_of(type, limit_at(o, bound, 0, position)), got = number_of(type, bits);
    long double high = number_of(type, limit_at(o, bound, 1, position));
    m->elements++;
    m->unbounded += low > high;
    if (low > high || isnan(low))
        return low > high || isnan(got) || (isinf(got) && isinf(high));
    if (!(low <= got && got <= high))
        return false;
    uint64_t nearest = repeated_at(o, o->expected, position);
    if (low < high && (low > 0 || high < 0) && (bits != nearest || m->bound == 0)) {
        long double right = number_of(type, nearest);
        double ulp = type->fraction_bits ? element_ulp(type, (double)right) : 1;
        margin own = {.error = (double)fabsl(got - right) / ulp,
                      .bound = (double)(got < right ? right - low : high - right) / ulp};
        if (isfinite(own.bound))
            margin_add(m, own);
    }
    return true;
}

void compare_to_bound(const output *o, int bound, const arena *memory, comparison *result)
{
    const view *v = &o->place;
    const char *base = arena_buffer(memory, v->buffer);
    for (view_row row = first_row(v); row.start < v->count; next_row(&row)) {
        for (int64_t i = 0; i < row.length; i++) {
            uint64_t got = element_load(v->type, base, row.offset + i * row.stride);
            if (!is_within(o, bound, row.start + i, got, &result->margin))
                comparison_add_wrong(result, o, row.start + i, got);
        }
    }
}
