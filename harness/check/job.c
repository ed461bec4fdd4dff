#include "harness/check/job.h"

#include "harness/check/attempt.h"

#include <stdlib.h>

static judgement attempt(job *j, const test_case *t, bool afresh)
{
    if (j->ledger->stop_reason)
        return (judgement){VERDICT_STOPPED, .outcome = format("stopped")};
    if (afresh && j->has_run)
        port_refresh(j->port);
    j->has_run = true;
    if (j->repeated)
        ++*j->repeated;
    schedule_reserve(j->schedule, j->number, footprint_on(j->port, t), j->memory);
    judgement judged = attempt_case(j->port, j->memory, t);
    if (judged.verdict == VERDICT_STOPPED)
        ledger_stop(j->ledger, judged.message);
    return judged;
}

const step *job_run(job *j, history *h, size_t index)
{
    judgement judged = attempt(j, j->ledger->cases[index], h->count == 0);
    if ((h->count & (h->count - 1)) == 0)
        h->steps = reallocate(h->steps, 2 * h->count, sizeof *h->steps);
    h->steps[h->count] = (step){.index = index, .judged = judged};
    return &h->steps[h->count++];
}

bool job_can_go_on(const job *j, const step *last)
{
    if (is_fatal(&last->judged) || last->judged.verdict == VERDICT_STOPPED ||
        ledger_is_culprit(j->ledger, last->index))
        return false;
    return !last->judged.was_let_through ||
           !(j->isolates_bad_calls ||
             gate_expects_damage(j->ledger->gate, j->ledger->cases[last->index]));
}

void job_record(const job *j, step *s)
{
    if (!s->is_recorded)
        ledger_record(j->ledger, s->index, &s->judged);
    s->is_recorded = true;
}

void history_release(history *h)
{
    for (size_t i = 0; i < h->count; i++)
        judgement_release(&h->steps[i].judged);
    free(h->steps);
    *h = (history){0};
}
