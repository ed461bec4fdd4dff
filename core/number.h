/* Exact numbers and their conversion to a dtype. All of it is integer arithmetic, so a rounding
 * mode or flush-to-zero set by the host program changes nothing. */
#ifndef OC_CORE_NUMBER_H
#define OC_CORE_NUMBER_H

#include "core/dtype.h"

/* When finite, the value is (-1)^negative * significand * 2^exponent. */
typedef struct {
    enum {
        OC_FINITE,
        OC_INFINITE,
        OC_NAN,
    } kind;
    bool negative;
    uint64_t significand;
    int exponent;
} oc_number;

oc_number oc_number_from_bits(const oc_dtype *dtype, uint64_t bits);
oc_number oc_number_from_double(double value);

/* The operand must be a bool, an int or a float. */
oc_number oc_number_from_operand(oc_operand operand);

/* Rounds once, to nearest even. Overflow gives infinity if there is one, else NaN, and a NaN keeps
 * its sign. */
uint64_t oc_number_to_float(oc_number number, const oc_dtype *dtype);

/* As the clause index_fill.convert rules. False if an integer dtype cannot hold the number. */
bool oc_number_convert(oc_number number, const oc_dtype *dtype, uint64_t *bits);

typedef struct {
    char text[32];
} oc_number_text;

oc_number_text oc_number_format(oc_number number);

#endif
