/* What a run has seen each case do, over all attempts. The workers' threads share it. */
#ifndef HARNESS_LEDGER_H
#define HARNESS_LEDGER_H

#include "harness/check/gate.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    const gate *gate;
    const test_case *const *cases; /* The functions below take an index into these. */
    size_t count;
    atomic_size_t failures;      /* How many cases fail the run, so far. */
    json_t *_Atomic stop_reason; /* Why no more calls can be made, or NULL. */
    struct ledger_entry *entries;
    pthread_mutex_t lock;
} ledger;

void ledger_open(ledger *l, const gate *g, const test_case *const cases[], size_t count);
void ledger_close(ledger *l);

/* Counts an attempt whose finding is the case's own doing. */
void ledger_record(ledger *l, size_t index, const json_t *finding);

/* One timeout that did not come back may be a stalled machine. If there are more, each stands. */
void ledger_settle_stalls(ledger *l);

/* After `culprit`, `victim` fails with `symptom`, although it does not alone. */
void ledger_blame(ledger *l, size_t culprit, size_t victim, const json_t *symptom);
bool ledger_is_culprit(ledger *l, size_t index);

/* Whether the case is known to fail like that, digests aside. */
bool ledger_has_seen(ledger *l, size_t index, const json_t *finding);

/* Keeps the first reason. */
void ledger_stop(ledger *l, const char *reason);

/* These two are for when the workers are done. The gravest finding, with all the case's "outcomes",
 * as a new reference; NULL if it never ran. */
json_t *ledger_finding(const ledger *l, size_t index);

/* outcome: how many attempts had it */
const json_t *ledger_counts(const ledger *l, size_t index);

#endif
