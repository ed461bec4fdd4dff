/* Turns the conditions of a finding into a pattern that lists no case that passed. */
#include "harness/check/draft.h"

enum {
    MOST_ADDED_TERMS = 2,
    FEW_EXCEPTIONS = 2,
    CASES_PER_EXCEPTION = 10,
};

typedef struct {
    const line_draft *draft;
    const test_case *seed; /* An open case, which the pattern must keep. */
    const char *clause;    /* Or NULL. */
    conjunction when;
} attempt;

static bool lists(const attempt *a, size_t index)
{
    const test_case *t = a->draft->run->rulings[index].test;
    return t->declaration == a->seed->declaration && (!a->clause || equal(t->clause, a->clause)) &&
           conjunction_holds(&a->when, &t->conditions);
}

static size_t count_listed(const attempt *a, const bool among[])
{
    size_t count = 0;
    for (size_t i = 0; i < a->draft->run->count; i++)
        count += among[i] && lists(a, i);
    return count;
}

static bool is_nearly_pure(const attempt *a)
{
    return count_listed(a, a->draft->is_barred) <=
           FEW_EXCEPTIONS + count_listed(a, a->draft->open) / CASES_PER_EXCEPTION;
}

/* Adds the term that keeps the most open cases for the fewest barred ones. It has the seed's value,
 * and those that no barred case has. */
static void narrow(attempt *a)
{
    const vocabulary *v = &a->seed->declaration->vocabulary;
    unsigned barred_values[MOST_CONDITIONS] = {0};
    for (size_t i = 0; i < a->draft->run->count; i++)
        for (int k = 0; a->draft->is_barred[i] && k < v->count && lists(a, i); k++)
            barred_values[k] |= 1U << a->draft->run->rulings[i].test->conditions.values[k];
    attempt best = *a;
    double best_ratio = 0;
    for (int k = 0; k < v->count; k++) {
        attempt longer = *a;
        unsigned all = (1U << v->conditions[k].value_count) - 1,
                 own = 1U << a->seed->conditions.values[k];
        longer.when.terms[longer.when.count++] = (struct term){k, all & (own | ~barred_values[k])};
        double ratio = (double)count_listed(&longer, a->draft->open) /
                       (double)(1 + count_listed(&longer, a->draft->is_barred));
        if (own & all && barred_values[k] & ~own && ratio > best_ratio) {
            best = longer;
            best_ratio = ratio;
        }
    }
    *a = best;
}

bool cover_by_conditions(const line_draft *d, size_t index)
{
    const explanation *why = &d->run->explanations[index];
    const test_case *seed = d->run->rulings[index].test;
    attempt a = {d, seed, why->is_within_clause ? seed->clause : NULL, why->when};
    if (a.when.count == 0 || !lists(&a, index))
        return false;
    for (int added = 0; added < MOST_ADDED_TERMS && !is_nearly_pure(&a); added++)
        narrow(&a);
    if (!is_nearly_pure(&a) || count_listed(&a, d->open) <= count_listed(&a, d->is_barred))
        return false;

    json_auto_t *when = conjunction_to_text(&seed->declaration->vocabulary, &a.when);
    json_array_append_new(d->by_conditions,
                          formatted("%s%soperation=%s&%s", a.clause ? a.clause : "",
                                    a.clause ? "&" : "", seed->declaration->name, text_of(when)));
    for (size_t i = 0; i < d->run->count; i++) {
        if (d->is_barred[i] && lists(&a, i))
            json_array_append_new(d->patterns, formatted("!%s", d->run->rulings[i].test->id));
        d->open[i] = d->open[i] && !lists(&a, i);
    }
    return true;
}
