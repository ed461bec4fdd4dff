/* One attempt at all the calls of a case, and what it means for the process that made them. */
#ifndef HARNESS_ATTEMPT_H
#define HARNESS_ATTEMPT_H

#include "harness/judge/judgement.h"
#include "harness/ports/port.h"

/* The judgement of the gravest call, with the outcome of the whole case. */
judgement attempt_case(port *p, arena *memory, const test_case *t);

#endif
