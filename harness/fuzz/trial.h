/* One random call, judged against the reference; and the search for a simpler one that fails alike.
 */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/check/expectations.h"
#include "harness/command/options.h"
#include "harness/fuzz/random_call.h"

typedef struct {
    const options *options;
    const case_set *golden;
    expectations *expectations;
    arena memory;
    port *reference, *port;
    json_t *stop_reason; /* Why no more calls can be made, or NULL. */
} campaign;

typedef struct {
    const call_request *request;
    choices choices;
    builder built;
    json_t *description, *finding;
    condition_row conditions;
    int64_t elements; /* In its tensor arguments. */
    bool is_known;    /* It fails, and the expectations cover that. */
} trial;

/* Builds the call that t->choices stand for, and judges the port on it. */
void run_trial(campaign *c, trial *t);
void release_trial(trial *t);

/* The same call again. It has a fresh process, if `t` failed and was not known to. */
trial repeat_trial(campaign *c, const trial *t);

/* Whether both fail, with one verdict and cause, and no line of the expectations covers them. */
bool fail_alike(const trial *a, const trial *b);

void shrink(campaign *c, trial *best);

#endif
