/* The pure functions of apply's catalogue, for C and for CUDA. Cases use them only where every step
 * is exact, so the 16-bit floats need no rounding and have no subnormal to handle. */
#ifndef BACKENDS_CATALOGUE_H
#define BACKENDS_CATALOGUE_H

#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define CATALOGUE_FUNCTION static inline __host__ __device__
#else
#define CATALOGUE_FUNCTION static inline
#endif

typedef enum {
    CATALOGUE_AFFINE,
    CATALOGUE_SQUARE,
} catalogue_formula;

/* An expression and not a function, because it serves every arithmetic type. */
#define CATALOGUE_EVALUATE(formula, x) ((formula) == CATALOGUE_AFFINE ? 3 * (x) + 2 : (x) * (x))

/* Unsigned arithmetic wraps, so this gives the low bits of the result for any integer dtype. */
CATALOGUE_FUNCTION uint64_t catalogue_integer(catalogue_formula formula, uint64_t x)
{
    return CATALOGUE_EVALUATE(formula, x);
}

CATALOGUE_FUNCTION uint32_t catalogue_float32(catalogue_formula formula, uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    x = CATALOGUE_EVALUATE(formula, x);
    memcpy(&bits, &x, sizeof x);
    return bits;
}

CATALOGUE_FUNCTION uint64_t catalogue_float64(catalogue_formula formula, uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    x = CATALOGUE_EVALUATE(formula, x);
    memcpy(&bits, &x, sizeof x);
    return bits;
}

CATALOGUE_FUNCTION uint16_t catalogue_bfloat16(catalogue_formula formula, uint16_t bits)
{
    return (uint16_t)(catalogue_float32(formula, (uint32_t)bits << 16) >> 16);
}

CATALOGUE_FUNCTION uint16_t catalogue_float16(catalogue_formula formula, uint16_t bits)
{
    const uint32_t rebias = (127 - 15) << 23;
    uint32_t size = bits & 0x7fffU;
    size = size == 0 ? 0 : (size << 13) + (size >= 0x7c00 ? 2 * rebias : rebias);
    uint32_t result = catalogue_float32(formula, (bits & 0x8000U) << 16 | size);
    size = result & 0x7fffffff;
    size = size == 0 ? 0 : (size - (size >= 0x7f800000 ? 2 * rebias : rebias)) >> 13;
    return (uint16_t)((result >> 16 & 0x8000) | size);
}

#endif
