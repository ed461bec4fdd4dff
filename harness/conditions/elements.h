/* Elements of a given class of values. */
#ifndef HARNESS_ELEMENTS_H
#define HARNESS_ELEMENTS_H

#include "harness/cases/element.h"

#include <stdbool.h>

/* Neighbours by `position` differ in magnitude. A `small` one stays exact through the functions of
 * the catalogue, and changes under each. The sign is ignored where the dtype has none. */
uint64_t ordinary_element(const element_type *type, bool small, int64_t position, uint64_t noise,
                          bool negative);

/* A NaN with a payload is quiet if its noise has this bit, and else signalling. */
#define QUIET_NOISE (UINT64_C(1) << 40)

/* `values` is a class of the vocabulary that the dtype has, other than ORDINARY. */
uint64_t hard_element(const element_type *type, int values, uint64_t noise, bool negative);

/* An ordinary element, changed so that a cast to that dtype neither leaves its range nor depends on
 * rounding once. With `is_tie`, one for a narrower float lies halfway between two of those. */
uint64_t castable(const element_type *type, uint64_t bits, const element_type *to, bool is_tie);

/* It differs from every ordinary element, unless it is a bool. Each dtype holds it as an integer.
 */
uint64_t distinct_element(const element_type *type, bool negative);

/* That many quarters, as a float. */
uint64_t quarters(const element_type *type, int64_t count);

#endif
