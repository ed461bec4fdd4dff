#include "harness/fuzz/trial.h"

#include "harness/check/attempt.h"
#include "harness/judge/outcome.h"
#include "harness/ports/oracle.h"

#include <inttypes.h>
#include <stdlib.h>

double search_deadline(void)
{
    return now() + 60;
}

void release_trial(trial *t)
{
    builder_release(&t->built);
    json_decref(t->description);
    judgement_release(&t->judged);
}

static void expect_refusal(const trial *t)
{
    json_object_set_new(t->built.json, "expect", json_string("refusal"));
    FOR_EACH (each, json_object_get(t->built.json, "outputs"))
        if (t->request->level == LEVEL_STRICT)
            json_object_set_new(each, "rule", json_string("unchanged"));
}

/* The expectations see it under an id like a golden case's, so that their globs can list it. */
static bool is_known(const campaign *c, test_case parsed, const trial *t)
{
    int position = condition_for(parsed.vocabulary, OF_DTYPE, -1);
    char *id =
        format("%s/%s/%s/fuzz", parsed.operation, strchr(parsed.clause, '.') + 1,
               parsed.vocabulary->conditions[position].values[parsed.conditions.values[position]]);
    parsed.id = id;
    bool known = expectations_cover(c->gate.expectations, &parsed, &t->judged);
    free(id);
    return known;
}

void run_trial(campaign *c, trial *t)
{
    t->choices.used = 0;
    t->description = draw_call(t->request, &t->choices, &t->built);
    t->choices.count = t->choices.used;
    if (!t->description)
        return;
    if (!oracle_fill_in(c->reference, &c->memory, &t->built, &(double){0}))
        expect_refusal(t);

    json_object_set_new(
        t->description, "id",
        formatted("%s/fuzz/seed-%" PRId64, t->built.operation, c->gate.options->seed));
    test_case parsed;
    problem p;
    if (!case_parse(&parsed, t->description, &t->built.patterns, c->gate.set->table, &p))
        die("a generated case of %s is malformed: %s", t->built.operation, p.text);
    if (selection_excludes_clause_of(&c->gate.options->select, &parsed))
        return;
    t->elements = parsed.elements;
    t->conditions = parsed.conditions;
    t->judged = attempt_case(c->port, &c->memory, &parsed);
    if (t->judged.verdict == VERDICT_STOPPED && !c->stop_reason)
        c->stop_reason = json_string(t->judged.message);
    t->is_known = has_failed(&t->judged) && is_known(c, parsed, t);
    /* A known failure costs a process only if it may have done damage. */
    if (has_failed(&t->judged) &&
        (!t->is_known || t->judged.was_let_through || causes_in(t->judged.outcome) & UNSAFE_CAUSES))
        port_refresh(c->port);
    if (level_broken(&c->gate, &t->judged) > (int)t->request->level) {
        judgement_release(&t->judged);
        t->judged.verdict = VERDICT_PASS;
        t->is_known = false;
    }
}

static trial replay_of(const trial *t)
{
    trial again = {.request = t->request, .choices = t->choices};
    again.choices.replaying = true;
    return again;
}

trial repeat_trial(campaign *c, const trial *t)
{
    trial again = replay_of(t);
    run_trial(c, &again);
    return again;
}

bool fail_alike(const trial *a, const trial *b)
{
    return has_failed(&a->judged) && !a->is_known && !b->is_known &&
           a->judged.verdict == b->judged.verdict && a->judged.cause == b->judged.cause &&
           equal(a->judged.breaks ? a->judged.breaks : "",
                 b->judged.breaks ? b->judged.breaks : "");
}

/* Fewer elements; or as many from fewer choices; or from as many and smaller. */
static bool is_simpler(const trial *first, const trial *second)
{
    const choices *a = &first->choices, *b = &second->choices;
    if (first->elements != second->elements)
        return first->elements < second->elements;
    if (a->count != b->count)
        return a->count < b->count;
    int i = 0;
    while (i < a->count - 1 && a->list[i] == b->list[i])
        i++;
    return a->list[i] < b->list[i];
}

/* Replaces `best` if it still fails, in the same way, with one choice changed. */
static bool try_choice(campaign *c, trial *best, int position, uint64_t value)
{
    trial t = replay_of(best);
    t.choices.list[position] = value;
    run_trial(c, &t);
    bool better = fail_alike(&t, best) && is_simpler(&t, best);
    release_trial(better ? best : &t);
    if (better)
        *best = t;
    return better;
}

/* Tries each smaller value of a small choice, and for a large one 0 and then ever nearer values. */
static bool shrink_choice(campaign *c, trial *best, int position, double deadline)
{
    uint64_t own = best->choices.list[position];
    for (uint64_t other = 0; other < own && now() < deadline && !c->stop_reason;
         other += own <= SMALL_CHOICE ? 1 : (own - other + 1) / 2)
        if (try_choice(c, best, position, other))
            return true;
    return false;
}

void shrink(campaign *c, trial *best)
{
    double deadline = search_deadline();
    for (bool improved = true; improved;) {
        improved = false;
        for (int i = 0; i < best->choices.count; i++)
            improved |= shrink_choice(c, best, i, deadline);
    }
}
