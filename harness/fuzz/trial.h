/* One random call, judged against the reference. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/cases/generator.h"
#include "harness/check/gate.h"

typedef struct {
    gate gate;
    arena memory;
    port *reference, *port;
    generator *generator;
    char *stop_reason; /* Why no more calls can be made, or NULL. */
} campaign;

typedef struct {
    packet drawn;     /* Its member "case" has the call, if the generator has made one. */
    test_case parsed; /* Unless its id is NULL. */
    judgement judged; /* VERDICT_NONE if the call was not to be made. */
    bool is_known;    /* It fails, and the expectations cover that. */
} trial;

/* Gives the call of t->drawn the reference's results, and parses it. */
void prepare_trial(campaign *c, trial *t);

/* After a failure that is not known, the port gets a fresh process. */
void judge_trial(campaign *c, trial *t);
void release_trial(trial *t);

/* Has the generator look into the failure of the call that it drew last, and judges the calls that
 * it tries. Returns its conclusion, in "found": "old", "not-alone" (it does not fail in a fresh
 * process), or "new" with the shrunk case, its "answer" and its "likely" conditions. */
packet explain_failure(campaign *c, const trial *t);

#endif
