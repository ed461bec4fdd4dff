/* The exact sum of floats, rounded once at the end (clause sum.accuracy). */
#ifndef OC_REFERENCE_EXACT_SUM_H
#define OC_REFERENCE_EXACT_SUM_H

#include "core/dtype.h"

/* float64 spans 2098 bits, and 2^63 terms carry 63 more. */
enum {
    OC_SUM_WORDS = 34
};

/* A whole multiple of 2^-1074, the smallest float64. The least significant word comes first. */
typedef struct {
    uint64_t words[OC_SUM_WORDS];
} oc_magnitude;

/* Starts zeroed. */
typedef struct {
    struct oc_sum_side {
        oc_magnitude total;
        bool has_term, has_infinity;
    } positive, negative;
    bool has_nan;
} oc_exact_sum;

void oc_exact_sum_add(oc_exact_sum *sum, const oc_dtype *dtype, uint64_t term_bits);
uint64_t oc_exact_sum_round(const oc_exact_sum *sum, const oc_dtype *dtype);

#endif
