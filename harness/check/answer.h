/* What a check comes to, in words, from its JSON alone. */
#ifndef HARNESS_ANSWER_H
#define HARNESS_ANSWER_H

#include "harness/base/entry.h"

/* The exit status is 0 if and only if it has. */
bool has_passed(const json_t *check);

/* "2 core findings, 1 rfc and 0 strict in 4413 judged cases", and all else that fails the run or
 * that a reader might take for a pass. */
json_t *describe_answer(const json_t *check);

/* An array of phrases, such as "quick subset", for each way in which cases were not selected. */
json_t *narrowings_of(const json_t *check);

/* An array of {"reason", "cases"} for the unsupported cases, the commonest first. */
json_t *unsupported_reasons(const json_t *check);

#endif
