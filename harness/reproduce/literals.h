/* Values as Python source, exact to the bit. NumPy is `np`. */
#ifndef HARNESS_LITERALS_H
#define HARNESS_LITERALS_H

#include "harness/cases/call.h"

/* NumPy knows such a dtype by name only once that package is imported. */
bool needs_ml_dtypes(const char *dtype);
bool call_needs_ml_dtypes(const test_call *c);

/* A string, or a dictionary of strings. Takes the reference to `value`. */
json_t *text_literal(json_t *value);

/* "[2, 3]" */
json_t *list_literal(const int64_t *values, int count);

/* An argument that is neither a tensor nor a function. */
void print_plain_argument(FILE *stream, const argument *a);

/* An array of rank 1, with the pattern repeated to that length. */
json_t *array_literal(const element_type *type, bit_pattern contents, int64_t length);

/* The number of elements that array_literal() writes out. */
int64_t literal_length(const element_type *type, bit_pattern contents, int64_t length);

#endif
