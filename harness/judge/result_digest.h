/* The digest that a case stores in place of a large result. */
#ifndef HARNESS_RESULT_DIGEST_H
#define HARNESS_RESULT_DIGEST_H

#include "harness/cases/call.h"

/* As docs/formats.md defines it: one for all results that the rule accepts. */
uint64_t digest_of_output(const output *o, const char *buffer_start);

#endif
