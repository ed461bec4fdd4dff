/* The digest that a case stores in place of a large result. */
#include "harness/judge/compare.h"

#include "harness/base/random.h"
#include "harness/cases/view_row.h"

enum {
    BLOCK = 512
};

/* What the rule leaves open. */
typedef struct {
    uint64_t sign, first_nan;
    uint64_t of_nan, of_zero; /* The sign, if theirs does not count. */
    bool counts_negative_zeros;
} leeway;

__attribute__((always_inline)) static inline uint64_t
mix_block(const uint64_t *block, int64_t count, int64_t start, leeway rule)
{
    uint64_t sum = 0, key = (uint64_t)start * RANDOM_STEP;
    for (int64_t i = 0; i < count; i++, key += RANDOM_STEP) {
        uint64_t magnitude = block[i] & (rule.sign - 1);
        uint64_t bits = magnitude >= rule.first_nan ? (block[i] | (rule.sign - 1)) & ~rule.of_nan
                        : magnitude == 0            ? block[i] & ~rule.of_zero
                                                    : block[i];
        sum += random_next(&(uint64_t){key + bits}) +
               (rule.counts_negative_zeros & (block[i] == rule.sign));
    }
    return sum;
}

/* Most of a run's elements pass through here, and only AVX-512 multiplies vectors of 64 bits. */
#ifdef __x86_64__
__attribute__((target("avx512dq"))) static uint64_t
mix_with_avx512(const uint64_t *block, int64_t count, int64_t start, leeway rule)
{
    return mix_block(block, count, start, rule);
}
#endif

static uint64_t mix(const uint64_t *block, int64_t count, int64_t start, leeway rule)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq"))
        return mix_with_avx512(block, count, start, rule);
#endif
    return mix_block(block, count, start, rule);
}

static leeway leeway_of(const output *o)
{
    const element_type *type = o->place.type;
    uint64_t sign = element_sign_bit(type);
    if (o->rule == RULE_BITS || !type->fraction_bits)
        return (leeway){sign, sign, 0, 0, false};
    return (leeway){sign, element_overflow(type) + element_has_infinity(type),
                    o->rule >= RULE_COMPUTED ? sign : 0, o->rule >= RULE_REORDERED ? sign : 0,
                    o->rule == RULE_REORDERED};
}

uint64_t digest_of_output(const output *o, const char *buffer_start)
{
    const element_type type = *o->place.type;
    leeway rule = leeway_of(o);
    uint64_t block[BLOCK], sum = 0;
    int64_t done = 0, held = 0;
    for (view_row row = first_row(&o->place); row.start < o->place.count; next_row(&row)) {
        for (int64_t i = 0, count; i < row.length; i += count) {
            const char *first = buffer_start + (row.offset + i * row.stride) * type.width;
            count = smaller(row.length - i, BLOCK - held);
            for (int64_t k = 0; k < count; k++)
                block[held + k] = element_load(&type, first, k * row.stride);
            held = (held + count) % BLOCK;
            if (held == 0) {
                sum += mix(block, BLOCK, done, rule);
                done += BLOCK;
            }
        }
    }
    return sum + mix(block, held, done, rule);
}
