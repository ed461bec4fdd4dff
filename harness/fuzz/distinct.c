#include "harness/fuzz/distinct.h"

#include "harness/conditions/conjunction.h"

#include <stdlib.h>

typedef struct {
    unsigned failing[MOST_CONDITIONS]; /* A bit for each value that a failure has had. */
    condition_row *passes;
    size_t pass_count;
    double deadline;
} evidence;

static void try_neighbour(campaign *c, const trial *shrunk, const trial *neighbour, evidence *e)
{
    if (c->stop_reason || now() > e->deadline)
        return;
    trial t = repeat_trial(c, neighbour);
    for (int i = 0; fail_alike(&t, shrunk) && i < t.request->vocabulary->count; i++)
        e->failing[i] |= 1U << t.conditions.values[i];
    if (t.judged.verdict && !has_failed(&t.judged)) {
        e->passes = reallocate(e->passes, e->pass_count + 1, sizeof *e->passes);
        e->passes[e->pass_count++] = t.conditions;
    }
    release_trial(&t);
}

/* A bit for each condition in which the pass has a value that no failure has had. */
static uint64_t suspects_in(const evidence *e, const condition_row *pass, const distinct_failure *d)
{
    uint64_t suspects = 0;
    for (int i = 0; i < d->shrunk.request->vocabulary->count; i++) {
        if (!(d->values[i] >> pass->values[i] & 1))
            return 0; /* That explains it. */
        bool applies = d->shrunk.conditions.values[i] != ABSENT && pass->values[i] != ABSENT;
        suspects |= (uint64_t)(applies && !(e->failing[i] >> pass->values[i] & 1)) << i;
    }
    return suspects;
}

/* One choice may change several conditions, so the passes that leave least doubt go first. */
static void explain_passes(const evidence *e, distinct_failure *d)
{
    for (int most = 1; most <= MOST_CONDITIONS; most++) {
        for (const condition_row *pass = e->passes; pass < e->passes + e->pass_count; pass++) {
            uint64_t suspects = suspects_in(e, pass, d);
            if (!suspects || __builtin_popcountll(suspects) > most)
                continue;
            int i = __builtin_ctzll(suspects);
            const condition *about = &d->shrunk.request->vocabulary->conditions[i];
            d->values[i] = is_geometric(about) && i > 0 ? d->values[i] & ~(1U << pass->values[i])
                                                        : e->failing[i];
        }
    }
}

distinct_failure distinct_create(campaign *c, trial shrunk)
{
    const vocabulary *v = shrunk.request->vocabulary;
    evidence e = {.deadline = search_deadline()};
    for (int i = 0; i < shrunk.choices.count; i++) {
        trial neighbour = shrunk;
        int64_t limit = shrunk.choices.limits[i];
        for (int64_t other = 0; other < limit && limit <= SMALL_CHOICE; other++) {
            neighbour.choices.list[i] = (uint64_t)other;
            if (neighbour.choices.list[i] != shrunk.choices.list[i])
                try_neighbour(c, &shrunk, &neighbour, &e);
        }
    }
    call_request other = *shrunk.request;
    for (other.form = 0; other.form < OC_FORM_COUNT; other.form++)
        if (v->signature->names[other.form])
            try_neighbour(c, &shrunk, &(trial){.request = &other, .choices = shrunk.choices}, &e);

    distinct_failure d = {.shrunk = shrunk};
    for (int i = 0; i < v->count; i++) {
        e.failing[i] |= 1U << shrunk.conditions.values[i];
        d.values[i] = ~0U;
    }
    explain_passes(&e, &d);
    free(e.passes);
    return d;
}

/* The clause of its twist, or "". */
static const char *twist_in(const trial *t)
{
    const char *clause = text_at(t->description, "clause");
    return equal(clause, first_that_holds(&t->request->vocabulary->clauses, &t->conditions)->text)
               ? ""
               : clause;
}

bool distinct_has(const distinct_failure *d, const trial *t)
{
    const vocabulary *v = t->request->vocabulary;
    bool has = v == d->shrunk.request->vocabulary && fail_alike(t, &d->shrunk) &&
               (!*twist_in(&d->shrunk) || equal(twist_in(t), twist_in(&d->shrunk)));
    for (int i = 0; has && i < v->count; i++)
        has = d->values[i] >> t->conditions.values[i] & 1;
    return has;
}

void distinct_widen(distinct_failure *d, const condition_row *conditions)
{
    for (int i = 0; i < d->shrunk.request->vocabulary->count; i++)
        d->values[i] |= 1U << conditions->values[i];
}

json_t *distinct_pattern(const distinct_failure *d)
{
    const vocabulary *v = d->shrunk.request->vocabulary;
    json_t *terms = json_pack("[o]", formatted("operation=%s", v->signature->names[OC_FORM_PLAIN]));
    for (int i = 0; i < v->count; i++) {
        unsigned all = (1U << v->conditions[i].value_count) - 1;
        if ((d->values[i] & all) != all)
            json_array_append_new(
                terms, conjunction_to_text(v, &(conjunction){1, {{i, d->values[i] & all}}}));
    }
    json_t *pattern = joined(terms, "&");
    json_decref(terms);
    return pattern;
}
