/* Faults of signbit, negative and abs. */
#include "suites/mutants/mutation.h"

static bool is_zero(const site *s)
{
    return (s->x & ~oc_sign_bit(s->call->dtype)) == 0;
}

static uint64_t test_less_than_zero(const site *s)
{
    return s->right && !is_zero(s);
}

static uint64_t nan_is_positive(const site *s)
{
    return s->right && !is_nan(s->call->dtype, s->x);
}

static uint64_t read_top_bit(const site *s)
{
    return s->x >> 7 & 1;
}

static uint64_t pass_nan_through(const site *s)
{
    return is_nan(s->dtype, s->x) ? s->x : s->right;
}

static uint64_t flip_top_bit(const site *s)
{
    return s->x ^ s->sign;
}

static uint64_t saturate_lowest(const site *s)
{
    return s->right - (s->x == s->sign);
}

static uint64_t negate_all_but_positive(const site *s)
{
    return s->x == 0 ? s->sign : s->right;
}

static uint64_t negate_high_half(const site *s)
{
    return s->x & s->sign ? -s->x : s->x;
}

static uint64_t give_true(const site *s)
{
    (void)s;
    return 1;
}

static uint64_t pass_dout(const site *s)
{
    return s->dout;
}

static uint64_t copy_sign_of_x(const site *s)
{
    return is_zero(s) ? s->right : (s->right & ~s->sign) | (s->x & s->sign);
}

static uint64_t pass_dout_at_zero(const site *s)
{
    return is_zero(s) ? s->dout : s->right;
}

static uint64_t propagate_nan(const site *s)
{
    return is_nan(s->dtype, s->x) ? oc_nan_bits(s->dtype) : s->right;
}

const mutant sign_mutants[] = {
    {"signbit-tests-less-than", "signbit.float", PLAIN(signbit), FLOATS, test_less_than_zero,
     .paths = EVERY_PATH},
    {"signbit-of-nan-is-false", "signbit.float", PLAIN(signbit), FLOATS, nan_is_positive,
     .paths = EVERY_PATH},
    {"signbit-reads-the-low-byte", "signbit.integer", PLAIN(signbit), INTEGERS & ~ONLY(INT8),
     read_top_bit, .paths = EVERY_PATH},
    {"negative-subtracts-from-zero", "negative.sign", BOTH(negative), FLOATS, lose_minus_zero,
     .paths = EVERY_PATH},
    {"negative-keeps-nan", "negative.sign", BOTH(negative), FLOATS, pass_nan_through,
     .paths = EVERY_PATH},
    {"negative-flushes", "negative.sign", BOTH(negative), FLOATS, flush_result,
     .paths = EVERY_PATH},
    {"negative-flips-the-top-bit", "negative.integer", BOTH(negative), INTEGERS, flip_top_bit,
     .paths = EVERY_PATH},
    {"negative-saturates", "negative.integer", BOTH(negative), SIGNED, saturate_lowest,
     .paths = EVERY_PATH},
    {"negative-takes-bool", "negative.bool", BOTH(negative), ONLY(BOOL), .run = hide_refusal},
    {"negative-passes-dout", "negative.grad", GRAD(negative), FLOATS, pass_dout,
     .paths = EVERY_PATH},
    {"abs-negates-all-but-positive", "abs.sign", BOTH(abs), FLOATS, negate_all_but_positive,
     .paths = EVERY_PATH},
    {"abs-keeps-nan", "abs.sign", BOTH(abs), FLOATS, pass_nan_through, .paths = EVERY_PATH},
    {"abs-through-double", "abs.integer", BOTH(abs), ONLY(INT64), through_double,
     .paths = EVERY_PATH},
    {"abs-saturates", "abs.integer", BOTH(abs), SIGNED, saturate_lowest, .paths = EVERY_PATH},
    {"abs-takes-uint8-for-int8", "abs.integer", BOTH(abs), ONLY(UINT8), negate_high_half,
     .paths = EVERY_PATH},
    {"abs-of-false-is-true", "abs.bool", BOTH(abs), ONLY(BOOL), .element = give_true},
    {"abs-gradient-is-copysign", "abs.grad", GRAD(abs), FLOATS, copy_sign_of_x,
     .paths = EVERY_PATH},
    {"abs-passes-dout-at-zero", "abs.grad-edge", GRAD(abs), FLOATS, pass_dout_at_zero,
     .paths = EVERY_PATH},
    {"abs-gradient-propagates-nan", "abs.grad-edge", GRAD(abs), FLOATS, .element = propagate_nan},
    {0},
};
