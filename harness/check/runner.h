/* Runs cases on a port, and makes sure that each failure is blamed on the case that caused it. */
#ifndef HARNESS_RUNNER_H
#define HARNESS_RUNNER_H

#include "harness/ports/port.h"

/* One attempt at all the calls of a case. Returns the gravest finding. */
json_t *run_case(port *p, arena *memory, const test_case *t);

/* Returns an array with a finding for each case. */
json_t *run_cases(port *p, arena *memory, const test_case *const cases[], size_t count);

#endif
