#include "harness/check/ledger.h"

#include <stdlib.h>

struct ledger_entry {
    char *outcomes;
    tally *tallies;
    judgement gravest;  /* Timeouts aside, because one alone may be the machine's fault. */
    judgement timeout;  /* The first. */
    judgement spoiling; /* What it did to a later case. */
    judgement sum;      /* Of those three. */
    symptoms symptoms;  /* Of all attempts but those that timed out. */
    int timeouts;
    bool fails_run;
};

void ledger_open(ledger *l, const gate *g, const test_case *const cases[], size_t count)
{
    *l = (ledger){.gate = g,
                  .cases = cases,
                  .count = count,
                  .entries = allocate(count, sizeof *l->entries),
                  .lock = PTHREAD_MUTEX_INITIALIZER};
}

void ledger_close(ledger *l)
{
    for (struct ledger_entry *e = l->entries; e < l->entries + l->count; e++) {
        for (tally *next; e->tallies; e->tallies = next) {
            next = e->tallies->next;
            free(e->tallies->outcome);
            free(e->tallies);
        }
        free(e->outcomes);
        judgement_release(&e->gravest);
        judgement_release(&e->timeout);
        judgement_release(&e->spoiling);
        judgement_release(&e->sum);
    }
    free(l->entries);
    free(l->stop_reason);
}

/* Where its tally is, or else belongs. */
static tally **find_tally(struct ledger_entry *e, const char *outcome)
{
    tally **t = &e->tallies;
    while (*t && !outcomes_are_alike((*t)->outcome, outcome))
        t = &(*t)->next;
    return t;
}

static void count_outcome(struct ledger_entry *e, const char *outcome)
{
    tally **t = find_tally(e, outcome);
    if (!*t) {
        *t = allocate(1, sizeof **t);
        (*t)->outcome = outcome_without_digests(outcome);
    }
    (*t)->count++;
    add_outcome(&e->outcomes, outcome);
}

static judgement sum_of(const struct ledger_entry *e)
{
    bool hangs = e->timeouts > 1 || (e->timeouts == 1 && !e->gravest.verdict);
    const judgement *own = hangs && is_graver(&e->timeout, &e->gravest) ? &e->timeout : &e->gravest;
    bool only_spoils = e->spoiling.victim && !has_failed(own);
    judgement sum = judgement_copy(only_spoils ? &e->spoiling : own);
    if (e->spoiling.victim && !only_spoils) {
        set_message(&sum, "%s; and %s", own->message, e->spoiling.message);
        sum.victim = e->spoiling.victim;
        sum.breaks = NULL;
    }
    symptoms_add(&sum.symptoms, e->symptoms);
    free(sum.outcome);
    sum.outcome = NULL;
    FOR_EACH_PART (outcome, e->outcomes, BAR)
        if (!only_spoils || !equal(outcome, "pass"))
            add_outcome(&sum.outcome, outcome);
    if (hangs)
        add_outcome(&sum.outcome, "timeout");
    sum.stall = hangs ? NULL : e->timeout.message;
    sum.is_intermittent = has_failed(&sum) && lists_outcome(sum.outcome, "pass");
    if (sum.is_intermittent)
        set_message(&sum, "on some runs only, %s", sum.message);
    return sum;
}

static void sum_up(ledger *l, size_t index)
{
    struct ledger_entry *e = &l->entries[index];
    judgement_release(&e->sum);
    e->sum = sum_of(e);
    bool fails = gate_fails(l->gate, l->cases[index], &e->sum);
    l->failures += (size_t)(fails - e->fails_run);
    e->fails_run = fails;
}

void ledger_record(ledger *l, size_t index, const judgement *j)
{
    if (j->verdict == VERDICT_STOPPED)
        return;
    struct ledger_entry *e = &l->entries[index];
    bool timed_out = j->verdict == VERDICT_TIMEOUT;
    judgement *kept = timed_out ? &e->timeout : &e->gravest;
    pthread_mutex_lock(&l->lock);
    if (!kept->verdict || kept->verdict == VERDICT_NO_ROOM ||
        (was_completed(j) && is_graver(j, kept))) {
        judgement_release(kept);
        *kept = judgement_copy(j);
    }
    if (!timed_out)
        symptoms_add(&e->symptoms, j->symptoms);
    if (timed_out ? ++e->timeouts > 1 : was_completed(j))
        count_outcome(e, j->outcome);
    sum_up(l, index);
    pthread_mutex_unlock(&l->lock);
}

void ledger_settle_stalls(ledger *l)
{
    size_t stalls = 0;
    for (size_t i = 0; i < l->count; i++)
        stalls += l->entries[i].sum.stall != NULL;
    for (size_t i = 0; stalls > 1 && i < l->count; i++)
        if (l->entries[i].sum.stall)
            ledger_record(l, i, &l->entries[i].timeout);
}

void ledger_blame(ledger *l, size_t culprit, size_t victim, const judgement *symptom)
{
    struct ledger_entry *e = &l->entries[culprit];
    pthread_mutex_lock(&l->lock);
    if (!e->spoiling.victim) {
        e->spoiling = (judgement){VERDICT_FAIL, CAUSE_STATE, .victim = l->cases[victim]->id};
        set_message(&e->spoiling, "it spoils a later case, which passes alone: %s: %s",
                    e->spoiling.victim, symptom->message);
    }
    count_outcome(e,
                  causes_in(symptom->outcome) & UNSAFE_CAUSES ? "fail state,crash" : "fail state");
    sum_up(l, culprit);
    pthread_mutex_unlock(&l->lock);
}

bool ledger_is_culprit(ledger *l, size_t index)
{
    pthread_mutex_lock(&l->lock);
    bool spoils = l->entries[index].spoiling.victim;
    pthread_mutex_unlock(&l->lock);
    return spoils;
}

bool ledger_has_seen(ledger *l, size_t index, const judgement *j)
{
    pthread_mutex_lock(&l->lock);
    bool seen = *find_tally(&l->entries[index], j->outcome);
    pthread_mutex_unlock(&l->lock);
    return seen;
}

void ledger_stop(ledger *l, const char *reason)
{
    pthread_mutex_lock(&l->lock);
    if (!l->stop_reason)
        l->stop_reason = format("%s", reason);
    pthread_mutex_unlock(&l->lock);
}

const judgement *ledger_judgement(const ledger *l, size_t index)
{
    return &l->entries[index].sum;
}

const tally *ledger_tallies(const ledger *l, size_t index)
{
    return l->entries[index].tallies;
}

int ledger_timeouts(const ledger *l, size_t index)
{
    return l->entries[index].timeouts;
}
