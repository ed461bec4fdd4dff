#include "harness/check/job.h"

#include "harness/check/attempt.h"

#include <stdlib.h>

static json_t *attempt(job *j, const test_case *t, bool afresh)
{
    if (j->ledger->stop_reason)
        return json_pack("{s:s}", "verdict", "stopped");
    if (afresh && j->has_run)
        port_refresh(j->port);
    j->has_run = true;
    schedule_reserve(j->schedule, j->number, footprint_on(j->port, t), j->memory);
    json_t *finding = attempt_case(j->port, j->memory, t);
    if (has_verdict(finding, "stopped"))
        ledger_stop(j->ledger, text_at(finding, "message"));
    return finding;
}

const step *job_run(job *j, history *h, size_t index)
{
    json_t *finding = attempt(j, j->ledger->cases[index], h->count == 0);
    if ((h->count & (h->count - 1)) == 0)
        h->steps = reallocate(h->steps, 2 * h->count, sizeof *h->steps);
    h->steps[h->count] = (step){.index = index, .finding = finding};
    return &h->steps[h->count++];
}

bool job_can_go_on(const job *j, const step *last)
{
    if (is_fatal(last->finding) || has_verdict(last->finding, "stopped") ||
        ledger_is_culprit(j->ledger, last->index))
        return false;
    return !was_let_through(last->finding) ||
           !(j->is_wary || gate_expects_damage(j->ledger->gate, j->ledger->cases[last->index]));
}

void job_record(const job *j, step *s)
{
    if (!s->is_recorded)
        ledger_record(j->ledger, s->index, s->finding);
    s->is_recorded = true;
}

void history_release(history *h)
{
    for (size_t i = 0; i < h->count; i++)
        json_decref(h->steps[i].finding);
    free(h->steps);
    *h = (history){0};
}
