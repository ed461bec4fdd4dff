/* What `list --coverage` prints. */
#ifndef HARNESS_COVERAGE_H
#define HARNESS_COVERAGE_H

#include "harness/cases/case_set.h"

/* For each operation of the cases: its conditions, its rules, and the shares that the cases have.
 */
void print_coverage(FILE *stream, const case_set *set, const test_case *const cases[]);

#endif
