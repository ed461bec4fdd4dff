#include "reference/exact_sum.h"

#include "core/number.h"

enum {
    UNIT_EXPONENT = -1074
};

static void add_at_word(oc_magnitude *total, int word, uint64_t addend)
{
    for (; addend != 0; word++) {
        total->words[word] += addend;
        addend = total->words[word] < addend;
    }
}

void oc_exact_sum_add(oc_exact_sum *sum, const oc_dtype *dtype, uint64_t term_bits)
{
    oc_number term = oc_number_from_bits(dtype, term_bits);
    struct oc_sum_side *side = term.negative ? &sum->negative : &sum->positive;
    side->has_term = true;
    side->has_infinity |= term.kind == OC_INFINITE;
    sum->has_nan |= term.kind == OC_NAN;
    if (term.kind != OC_FINITE)
        return;

    int word = (term.exponent - UNIT_EXPONENT) / 64, shift = (term.exponent - UNIT_EXPONENT) % 64;
    add_at_word(&side->total, word, term.significand << shift);
    add_at_word(&side->total, word + 1, shift ? term.significand >> (64 - shift) : 0);
}

static bool is_less(const oc_magnitude *a, const oc_magnitude *b)
{
    int word = OC_SUM_WORDS - 1;
    while (word > 0 && a->words[word] == b->words[word])
        word--;
    return a->words[word] < b->words[word];
}

static oc_magnitude subtract(const oc_magnitude *larger, const oc_magnitude *smaller)
{
    oc_magnitude difference;
    bool borrow = false;
    for (int word = 0; word < OC_SUM_WORDS; word++) {
        uint64_t a = larger->words[word], b = smaller->words[word];
        difference.words[word] = a - b - borrow;
        borrow = a < b || (a == b && borrow);
    }
    return difference;
}

/* Keeps the leading 64 bits, and sets the last of them if any later bit is set. That rounds to any
 * float as the whole number would. */
static oc_number leading_bits(const oc_magnitude *magnitude)
{
    int top = OC_SUM_WORDS - 1;
    while (top > 0 && magnitude->words[top] == 0)
        top--;
    oc_number number = {.significand = magnitude->words[top], .exponent = UNIT_EXPONENT + 64 * top};
    if (top == 0)
        return number;

    int shift = __builtin_clzll(number.significand);
    uint64_t next = magnitude->words[top - 1];
    bool inexact = next << shift != 0;
    for (int word = 0; word < top - 1; word++)
        inexact |= magnitude->words[word] != 0;
    number.significand = number.significand << shift | (shift ? next >> (64 - shift) : 0) | inexact;
    number.exponent -= shift;
    return number;
}

uint64_t oc_exact_sum_round(const oc_exact_sum *sum, const oc_dtype *dtype)
{
    const struct oc_sum_side *positive = &sum->positive, *negative = &sum->negative;
    if (sum->has_nan || (positive->has_infinity && negative->has_infinity))
        return oc_nan_bits(dtype);
    if (positive->has_infinity || negative->has_infinity)
        return oc_infinity_bits(dtype) | (negative->has_infinity ? oc_sign_bit(dtype) : 0);

    bool below_zero = is_less(&positive->total, &negative->total);
    oc_magnitude magnitude = below_zero ? subtract(&negative->total, &positive->total)
                                        : subtract(&positive->total, &negative->total);
    oc_number exact = leading_bits(&magnitude);
    /* IEEE 754: a zero sum is -0 only if every term is. */
    exact.negative = below_zero || (negative->has_term && !positive->has_term);
    return oc_number_to_float(exact, dtype);
}
