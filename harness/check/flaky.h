/* Finds out what varies from run to run. */
#ifndef HARNESS_FLAKY_H
#define HARNESS_FLAKY_H

#include "harness/check/ledger.h"

/* Runs the cases again, and then the families in which a verdict varied, as time allows. The first
 * pass took `seconds`. */
void repeat_cases(ledger *l, port *p, arena *memory, double seconds);

/* Tries again the failures that the baseline would excuse as flaky, until each has passed once or
 * they have failed too often for luck. */
void retry_excused_cases(ledger *l, port *p, arena *memory);

/* {glob: cause_set}: where failures come and go. A few runs show only some of those cases, so a
 * glob covers their neighbours too. */
json_t *flaky_patterns(ledger *l);

#endif
