/* Calls and their parts, in words. */
#ifndef HARNESS_DESCRIBE_H
#define HARNESS_DESCRIBE_H

#include "harness/cases/call.h"

/* "[2, 3]" */
void describe_integers(FILE *stream, const int64_t *values, int count);

/* "float32[2, 3]", with the strides and offset unless they are the plain ones. */
void describe_view(FILE *stream, const view *v);

/* A tensor is shown with at most `most` of its elements. */
void describe_argument(FILE *stream, const test_call *c, const argument *a, int64_t most);
void describe_expected(FILE *stream, const output *o, int64_t most);

#endif
