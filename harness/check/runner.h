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

#endif
