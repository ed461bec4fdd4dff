#include "harness/check/ledger.h"

#include "harness/check/attempt.h"
#include "harness/judge/outcome.h"

#include <stdlib.h>

struct ledger_entry {
    json_t *counts;
    json_t *gravest;  /* Timeouts aside, because one alone may be the machine's fault. */
    json_t *timeout;  /* The first. */
    json_t *spoiling; /* What it did to a later case. */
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
    for (size_t i = 0; i < count; i++)
        l->entries[i].counts = json_object();
}

void ledger_close(ledger *l)
{
    for (struct ledger_entry *e = l->entries; e < l->entries + l->count; e++) {
        json_decref(e->counts);
        json_decref(e->gravest);
        json_decref(e->timeout);
        json_decref(e->spoiling);
    }
    free(l->entries);
    json_decref(l->stop_reason);
}

static void add_spoiling(json_t *finding, const json_t *spoiling)
{
    json_t *message =
        formatted("%s; and %s", text_at(finding, "message"), text_at(spoiling, "message"));
    json_object_set_new(finding, "message", message);
    json_object_set(finding, "victim", json_object_get(spoiling, "victim"));
    json_object_del(finding, "breaks");
}

json_t *ledger_finding(const ledger *l, size_t index)
{
    const struct ledger_entry *e = &l->entries[index];
    bool hangs = e->timeouts > 1 || (e->timeout && !e->gravest);
    const json_t *own = hangs && is_graver(e->timeout, e->gravest) ? e->timeout : e->gravest;
    bool only_spoils = e->spoiling && !is_failure(own);
    json_t *finding = json_deep_copy(only_spoils ? e->spoiling : own);
    if (!finding)
        return NULL;

    json_t *seen = json_copy(e->counts);
    if (only_spoils)
        json_object_del(seen, "pass");
    else if (e->spoiling)
        add_spoiling(finding, e->spoiling);
    if (is_failure(finding) && json_object_get(seen, "pass")) {
        json_object_set(finding, "intermittent", json_true());
        json_object_set_new(finding, "message",
                            formatted("on some runs only, %s", text_at(finding, "message")));
    }
    if (e->timeout && !hangs)
        json_object_set_new(finding, "unconfirmed",
                            json_pack("{s:s, s:s}", "verdict", "timeout", "message",
                                      text_at(e->timeout, "message")));
    if (hangs)
        add_to_count(seen, "timeout", 1);
    json_object_set_new(finding, "outcomes", sorted_keys(seen));
    json_decref(seen);
    return finding;
}

static void count_failures(ledger *l, size_t index)
{
    json_t *finding = ledger_finding(l, index);
    bool fails = gate_fails(l->gate, l->cases[index], finding);
    l->failures += (size_t)(fails - l->entries[index].fails_run);
    l->entries[index].fails_run = fails;
    json_decref(finding);
}

static void keep_graver(json_t **kept, const json_t *finding)
{
    if (!*kept || has_verdict(*kept, "no-room") ||
        (was_completed(finding) && is_graver(finding, *kept))) {
        json_decref(*kept);
        *kept = json_deep_copy(finding);
    }
}

void ledger_record(ledger *l, size_t index, const json_t *finding)
{
    if (has_verdict(finding, "stopped"))
        return;
    struct ledger_entry *e = &l->entries[index];
    bool timed_out = has_verdict(finding, "timeout");
    pthread_mutex_lock(&l->lock);
    keep_graver(timed_out ? &e->timeout : &e->gravest, finding);
    if (timed_out && ++e->timeouts > 1)
        add_to_count(e->counts, "timeout", 1);
    else if (!timed_out && was_completed(finding))
        add_to_count(e->counts, outcome_of(finding), 1);
    count_failures(l, index);
    pthread_mutex_unlock(&l->lock);
}

static bool has_stalled(const struct ledger_entry *e)
{
    return e->timeouts == 1 && e->gravest;
}

void ledger_settle_stalls(ledger *l)
{
    size_t stalls = 0;
    for (size_t i = 0; i < l->count; i++)
        stalls += has_stalled(&l->entries[i]);
    for (size_t i = 0; stalls > 1 && i < l->count; i++)
        if (has_stalled(&l->entries[i]))
            ledger_record(l, i, l->entries[i].timeout);
}

void ledger_blame(ledger *l, size_t culprit, size_t victim, const json_t *symptom)
{
    const char *id = l->cases[victim]->id;
    json_t *finding =
        json_pack("{s:s, s:s, s:o, s:s}", "verdict", "fail", "cause", "state", "message",
                  formatted("it spoils a later case, which passes alone: %s: %s", id,
                            text_at(symptom, "message")),
                  "victim", id);
    struct ledger_entry *e = &l->entries[culprit];
    pthread_mutex_lock(&l->lock);
    keep_graver(&e->spoiling, finding);
    add_to_count(e->counts,
                 outcome_is_unsafe(outcome_of(symptom)) ? "fail state,crash" : "fail state", 1);
    count_failures(l, culprit);
    pthread_mutex_unlock(&l->lock);
    json_decref(finding);
}

bool ledger_is_culprit(ledger *l, size_t index)
{
    pthread_mutex_lock(&l->lock);
    bool spoils = l->entries[index].spoiling;
    pthread_mutex_unlock(&l->lock);
    return spoils;
}

bool ledger_has_seen(ledger *l, size_t index, const json_t *finding)
{
    bool seen = false;
    const char *outcome;
    json_t *count;
    pthread_mutex_lock(&l->lock);
    json_object_foreach (l->entries[index].counts, outcome, count)
        seen |= outcomes_are_alike(outcome, outcome_of(finding));
    pthread_mutex_unlock(&l->lock);
    return seen;
}

void ledger_stop(ledger *l, const char *reason)
{
    pthread_mutex_lock(&l->lock);
    if (!l->stop_reason)
        l->stop_reason = safe_string(reason);
    pthread_mutex_unlock(&l->lock);
}

const json_t *ledger_counts(const ledger *l, size_t index)
{
    return l->entries[index].counts;
}
