/* What the CPU and CUDA kernels compute for one element. It is all integer arithmetic on the bits,
 * because a float instruction need not keep a NaN's, and free of side effects, so that it
 * vectorizes. */
#ifndef OC_OPTIMIZED_EXPRESSIONS_H
#define OC_OPTIMIZED_EXPRESSIONS_H

/* X(name, the type of the result, the type of c, the expression)
 *
 * The inputs are a, b and c, and k is a constant. Whoever expands the list defines `element`, an
 * unsigned type, and SIGN, its highest bit. A mask and a bool result are `uint8_t`. */
#define OC_EXPRESSIONS(X)                                                                          \
    X(zero, element, element, 0)                                                                   \
    X(copy, element, element, a)                                                                   \
    X(has_any_bit, uint8_t, element, (a & k) != 0)                                                 \
    X(flip_sign, element, element, a ^ SIGN)                                                       \
    X(clear_sign, element, element, a & ~SIGN)                                                     \
    X(copy_sign, element, element, a ^ ((a ^ b) & SIGN))                                           \
    X(negate, element, element, 0 - a)                                                             \
    X(absolute, element, element, a >= SIGN ? 0 - a : a)                                           \
    X(match_sign, element, element, (element)(a ^ b) >= SIGN ? 0 - a : a)                          \
    X(select, element, uint8_t, c ? b : a)                                                         \
    X(keep, element, uint8_t, c ? a : 0)                                                           \
    X(drop, element, uint8_t, c ? 0 : a)                                                           \
    /* In these two, a is dout, b is x, c is y and k is infinity. */                               \
    X(abs_term, element, element, (element)(OC_SIZE(b) - 1) < k ? a ^ (b & SIGN) : 0)              \
    X(copysign_term, element, element,                                                             \
      OC_SIZE(b) == 0  ? 0                                                                         \
      : OC_SIZE(b) < k ? a ^ ((b ^ c) & SIGN)                                                      \
                       : k | k >> 1)

#define OC_SIZE(bits) ((element)((bits) & (SIGN - 1)))

#define OC_NUMBER_EXPRESSION(name, ...) OC_EXPRESSION_##name,
typedef enum {
    OC_EXPRESSIONS(OC_NUMBER_EXPRESSION) OC_EXPRESSION_COUNT
} oc_expression;

#endif
