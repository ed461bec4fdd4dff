/* Reads the JSON of a check (docs/formats.md). An entry is one member of its "cases", and a finding
 * is a group of failures that is shown to the user. */
#ifndef HARNESS_ENTRY_H
#define HARNESS_ENTRY_H

#include "harness/base/json.h"

#include <stdio.h>

typedef enum {
    LEVEL_CORE,
    LEVEL_RFC,
    LEVEL_STRICT,
} clause_level;

/* Both end with NULL. */
extern const char *const level_names[], *const verdict_names[];

bool has_verdict(const json_t *entry, const char *verdict);
bool has_cause(const json_t *entry, const char *cause);

/* The port did wrong: fail, crash or timeout. */
bool is_failure(const json_t *entry);

/* It makes the exit status 1. */
bool fails_run(const json_t *entry);

/* The verdict without any expectations or baseline. */
const char *observed_verdict(const json_t *entry);

/* Whether or not that was expected. */
bool was_unsupported(const json_t *entry);

/* Of two in one group. Cases of the group's own clause come first, then the smallest. */
bool is_better_example(const json_t *a, const json_t *b);

/* The same as an order, with ties settled by id. */
int compare_examples(const json_t *a, const json_t *b);

/* {id: case}, of the JSON of a check. */
json_t *entries_by_id(const json_t *check);

bool are_one_finding(const json_t *a, const json_t *b);

/* "copysign with float16, y a number: 212 of 212 fail" */
json_t *describe_extent(const json_t *finding);

/* " with float16, y a number" */
json_t *describe_conditions(json_t *when);

/* A sentence on a failure of the case that did not recur and fails nothing, or NULL. */
json_t *stall_warning(const json_t *entry);

/* The details, a line each. */
void print_entry(FILE *stream, const char *indent, const json_t *entry);

#endif
