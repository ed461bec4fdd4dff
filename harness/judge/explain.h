/* The details of a failure. */
#ifndef HARNESS_EXPLAIN_H
#define HARNESS_EXPLAIN_H

#include "harness/judge/compare.h"

/* The first wrong element: its position, its inputs, and what was expected and got. */
json_t *explain_element(const test_call *c, const output *o, const comparison *result);

/* For the caller to free. */
char *explain_stray_write(const test_call *c, stray_write stray);

/* "copysign(x = float32[3] {1.0, -2.0, 3.0}, y = -0.0)" */
json_t *explain_call(const test_call *c);

/* What an argument gives to the output's element at that position. False if that is unclear. */
bool input_at(const test_call *c, const argument *a, const view *out, int64_t position,
              uint64_t *bits);

/* What the bound admits at that position. */
json_t *explain_limits(const output *o, int bound, int64_t position);

#endif
