/* One of the workers of a check, and the cases that its present process has run. */
#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include "harness/check/ledger.h"
#include "harness/check/schedule.h"

typedef struct {
    int number;
    port *port;
    arena *memory;
    ledger *ledger;
    schedule *schedule;
    atomic_size_t *repeated; /* Unless NULL, it counts each run of a case. */
    bool takes_failures;     /* As they are, because confirming has had its share of the time. */
    bool has_run;            /* Its process is no longer fresh. */
    bool has_had_culprit;    /* Some case has spoiled a later one. */
    bool fails_by_chance;    /* The last search for such a case found none. */
    bool isolates_bad_calls; /* Those that the port lets through have done damage. */
} job;

typedef struct {
    size_t index; /* Of the case, in the ledger. */
    judgement judged;
    bool is_recorded;
} step;

typedef struct {
    step *steps;
    size_t count;
} history;

/* Runs the case after those in `h`. If there are none, it gets a fresh process. */
const step *job_run(job *j, history *h, size_t index);

/* Whether the process may be trusted with another case after this one. */
bool job_can_go_on(const job *j, const step *last);

/* Enters the step in the ledger, once. */
void job_record(const job *j, step *s);

void history_release(history *h);

/* confirm.c */

/* Whether the step failed, and an earlier case or a stalled machine could be the cause. */
bool needs_confirming(const job *j, const history *h, size_t position);

/* Records what a process did, as far as that holds, and returns the number of those steps. The
 * rest must be run again, because some case spoils later ones. */
size_t confirm(job *j, history *h);

#endif
