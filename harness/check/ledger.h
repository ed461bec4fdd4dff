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
    atomic_size_t failures;    /* How many cases fail the run, so far. */
    char *_Atomic stop_reason; /* Why no more calls can be made, or NULL. */
    struct ledger_entry *entries;
    pthread_mutex_t lock;
} ledger;

void ledger_open(ledger *l, const gate *g, const test_case *const cases[], size_t count);
void ledger_close(ledger *l);

/* Counts an attempt whose judgement is the case's own doing. */
void ledger_record(ledger *l, size_t index, const judgement *j);

/* One timeout that did not come back may be a stalled machine. If there are more, each stands. */
void ledger_settle_stalls(ledger *l);

/* After `culprit`, `victim` fails with `symptom`, although it does not alone. */
void ledger_blame(ledger *l, size_t culprit, size_t victim, const judgement *symptom);
bool ledger_is_culprit(ledger *l, size_t index);

/* Whether the case is known to fail like that, digests aside. */
bool ledger_has_seen(ledger *l, size_t index, const judgement *j);

/* Keeps the first reason. */
void ledger_stop(ledger *l, const char *reason);

/* The rest is for when the workers are done. This is the gravest judgement, with all the case's
 * outcomes. It has VERDICT_NONE if the case never ran. */
const judgement *ledger_judgement(const ledger *l, size_t index);

/* How many attempts had an outcome, digests aside. A case's first timeout is not counted. */
typedef struct tally {
    char *outcome;
    int count;
    struct tally *next;
} tally;

const tally *ledger_tallies(const ledger *l, size_t index);
int ledger_timeouts(const ledger *l, size_t index);

#endif
