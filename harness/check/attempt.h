/* One attempt at all the calls of a case, and what it means for the process that made them. */
#ifndef HARNESS_ATTEMPT_H
#define HARNESS_ATTEMPT_H

#include "harness/ports/port.h"

/* Returns the gravest call's finding, with the case's outcome as its only "outcomes". */
json_t *attempt_case(port *p, arena *memory, const test_case *t);

const char *outcome_of(const json_t *finding);
bool is_graver(const json_t *a, const json_t *b);

/* False if the run was stopped during it, or there was no room for it. */
bool was_completed(const json_t *finding);

/* The process is gone, or has written outside every buffer. */
bool is_fatal(const json_t *finding);

/* A bad call was not refused, and may have damaged memory that we cannot see. */
bool was_let_through(const json_t *finding);

#endif
