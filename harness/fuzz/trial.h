/* One random call, judged against the reference; and the search for a simpler one that fails alike.
 */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/check/gate.h"
#include "harness/fuzz/random_call.h"

typedef struct {
    gate gate;
    arena memory;
    port *reference, *port;
    json_t *stop_reason; /* Why no more calls can be made, or NULL. */
} campaign;

typedef struct {
    const call_request *request;
    choices choices;
    builder built;
    json_t *description;
    judgement judged; /* VERDICT_NONE if the choices give no call that may be made. */
    condition_row conditions;
    int64_t elements; /* In its tensor arguments. */
    bool is_known;    /* It fails, and the expectations cover that. */
} trial;

/* Builds the call that t->choices stand for, and judges the port on it. */
void run_trial(campaign *c, trial *t);
void release_trial(trial *t);

/* The same call again. It has a fresh process, if `t` failed and was not known to. */
trial repeat_trial(campaign *c, const trial *t);

/* Whether both fail, with one verdict, cause and general clause, and no line of the expectations
 * covers them. */
bool fail_alike(const trial *a, const trial *b);

/* When a search that starts now has to end. Each call of it that fails costs a process. */
double search_deadline(void);

void shrink(campaign *c, trial *best);

#endif
