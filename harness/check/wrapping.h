/* Tells the refusal of a negative index from a refusal for any other reason. */
#ifndef HARNESS_WRAPPING_H
#define HARNESS_WRAPPING_H

#include "harness/ports/port.h"

/* For a valid call that the port has refused: the clause that it breaks, if its negative indices
 * alone are to blame and its operation has a clause for that. Else NULL. It may make more calls. */
const char *clause_of_refusal(port *p, arena *memory, const test_case *t, const test_call *c);

#endif
