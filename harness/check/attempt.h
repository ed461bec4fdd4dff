/* One attempt at all the calls of a case, and what it means for the process that made them. */
#ifndef HARNESS_ATTEMPT_H
#define HARNESS_ATTEMPT_H

#include "harness/judge/judgement.h"
#include "harness/ports/port.h"

/* The judgement of the gravest call, with the outcome of the whole case. */
judgement attempt_case(port *p, arena *memory, const test_case *t);

/* wrapping.c */

/* For a valid call that the port has refused: the clause that it breaks, if its negative indices
 * alone are to blame and its operation has a clause for that. Else NULL. It may make more calls. */
const char *clause_of_refusal(port *p, arena *memory, const test_case *t, const test_call *c);

#endif
