/* "a{b,c}d" stands for "abd" and "acd". Braces do not nest. */
#ifndef HARNESS_BRACES_H
#define HARNESS_BRACES_H

#include "harness/base/json.h"

/* Appends what the pattern stands for. `total` counts those of all patterns, and has a limit. */
bool expand_braces(const char *pattern, json_t *patterns, size_t *total, problem *p);

#endif
