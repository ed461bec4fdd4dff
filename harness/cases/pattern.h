/* A pattern lists cases. It is terms joined by &, of which each must hold:
 *
 *     a glob on the id          a clause, or +clause for the cases that rely on it too
 *     operation=NAME            a condition, as in dtype=float16,bfloat16 or x.layout!=dense
 */
#ifndef HARNESS_PATTERN_H
#define HARNESS_PATTERN_H

#include "harness/cases/case.h"

/* A case that has not been read has no conditions, and is taken to meet those of the pattern. */
bool pattern_matches(const char *pattern, const test_case *t);

/* Refuses a condition or a value that no operation has. */
bool pattern_is_sound(const char *pattern, const declaration *declarations, problem *p);

/* Such a pattern matches a case only once that has failed. */
bool pattern_has_symptom(const char *pattern);

#endif
