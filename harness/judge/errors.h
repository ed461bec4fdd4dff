/* How far the results of a sweep are from the true ones, for the accuracy report. */
#ifndef HARNESS_ERRORS_H
#define HARNESS_ERRORS_H

#include "harness/cases/case.h"
#include "harness/ports/arena.h"

/* A case's `errors`, as docs/formats.md has them, from the results of its first call. NULL unless
 * it is a sweep of a bounded operation. */
json_t *measure_errors(const test_case *t, const test_call *c, const arena *memory);

#endif
