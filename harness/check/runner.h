/* Runs a ledger's cases on one or more workers, in as few processes as sound verdicts allow. */
#ifndef HARNESS_RUNNER_H
#define HARNESS_RUNNER_H

#include "harness/check/ledger.h"

typedef struct {
    const bool *wanted; /* For each case of the ledger; NULL for all. */
    int repeat;         /* 0 the first time. A repeat varies the order, and starts the port anew. */
} pass;

/* `p` is open on `memory`, and is stopped afterwards. */
void run_pass(ledger *l, port *p, arena *memory, pass what);

/* Whether --max-failures is reached, or no more calls can be made. */
bool must_stop(const ledger *l);

/* flaky.c */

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
