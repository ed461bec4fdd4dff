/* A case as a Python program that needs nothing of ours. */
#ifndef HARNESS_SNIPPET_H
#define HARNESS_SNIPPET_H

#include "harness/cases/case_set.h"
#include "harness/command/operation.h"

void print_snippet(FILE *stream, const test_case *t, const operation_table *table);

#endif
