/* A rule is worth the bits that it saves in telling which calls failed, less a price for its terms.
 * The search improves a rule one term at a time, from several starts. */
#include "harness/conditions/separation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TERMS = 4,
    STARTS = 12,
    MOST_STEPS = 12,
};

/* Naming one of about 500 terms takes 9 bits, so chance rarely pays for one. The discount keeps out
 * a term that only removes the odd pass from a large group. */
static const double bits_per_term = 9, bits_per_value = 2, discount_per_term = 0.9;

typedef struct {
    double failed, all;
} tally;

/* The condition after the vocabulary's last is the clause. */
typedef struct {
    int count, conditions[MOST_TERMS];
    uint64_t values[MOST_TERMS];
    tally matched;
    double worth;
} rule;

typedef struct {
    const vocabulary *vocabulary;
    const sample *samples;
    size_t count;
    tally total;
    tally by_value[MOST_CONDITIONS + 1][MOST_SEPARATED_CLAUSES];
} search;

bool separation_has(const separation *s, const sample *each)
{
    return (s->clause < 0 || s->clause == each->clause) &&
           conjunction_holds(&s->when, &each->conditions);
}

static double entropy(double failed, double all)
{
    double passed = all - failed;
    return failed > 0 && passed > 0 ? -failed * log2(failed / all) - passed * log2(passed / all)
                                    : 0;
}

static void appraise(const search *s, rule *r)
{
    tally in = r->matched, all = s->total;
    double saved = entropy(all.failed, all.all) - entropy(in.failed, in.all) -
                   entropy(all.failed - in.failed, all.all - in.all);
    r->worth =
        in.failed * all.all > all.failed * in.all ? saved * pow(discount_per_term, r->count) : 0;
    r->worth *= fmin(1, 2 * in.failed / fmax(1, in.all)); /* Most of its calls should fail. */
    for (int i = 0; i < r->count; i++)
        r->worth -= bits_per_term + bits_per_value * __builtin_popcountll(r->values[i]);
}

/* -1 if it has none. */
static int value_in(const search *s, const sample *each, int position)
{
    if (position == s->vocabulary->count)
        return each->clause;
    return each->conditions.values[position] < ABSENT ? each->conditions.values[position] : -1;
}

/* Among the samples that the rule matches. */
static void count_values(search *s, rule *r)
{
    memset(s->by_value, 0, sizeof s->by_value);
    r->matched = (tally){0};
    for (const sample *each = s->samples; each < s->samples + s->count; each++) {
        bool matches = true;
        for (int i = 0; matches && i < r->count; i++) {
            int value = value_in(s, each, r->conditions[i]);
            matches = value >= 0 && r->values[i] >> value & 1;
        }
        if (!matches)
            continue;
        r->matched = (tally){r->matched.failed + each->failed, r->matched.all + 1};
        for (int position = 0; position <= s->vocabulary->count; position++) {
            int value = value_in(s, each, position);
            if (value >= 0) {
                s->by_value[position][value].failed += each->failed;
                s->by_value[position][value].all++;
            }
        }
    }
    appraise(s, r);
}

static rule with_term(const search *s, rule r, int position, uint64_t values, tally matched)
{
    r.conditions[r.count] = position;
    r.values[r.count++] = values;
    r.matched = matched;
    appraise(s, &r);
    return r;
}

/* The best term on that condition takes its values in the order of their share of failures. */
static void try_adding(const search *s, const rule *base, int position, rule *best)
{
    const tally *counts = s->by_value[position];
    bool is_clause = position == s->vocabulary->count;
    uint64_t seen = 0, taken = 0;
    for (tally sum = {0};;) {
        int next = -1;
        for (int i = 0; i < MOST_SEPARATED_CLAUSES; i++)
            if (counts[i].failed > 0 && !(seen >> i & 1) &&
                (next < 0 ||
                 counts[i].failed * counts[next].all > counts[next].failed * counts[i].all))
                next = i;
        if (next < 0)
            return;
        seen |= UINT64_C(1) << next;
        taken = is_clause ? UINT64_C(1) << next : seen;
        sum = is_clause ? counts[next]
                        : (tally){sum.failed + counts[next].failed, sum.all + counts[next].all};
        rule longer = with_term(s, *base, position, taken, sum);
        *best = longer.worth > best->worth ? longer : *best;
    }
}

/* The best rule that differs from it in one term. */
static rule best_neighbour(search *s, const rule *r)
{
    rule best = *r;
    for (int dropped = r->count < MOST_TERMS ? -1 : 0; dropped < r->count; dropped++) {
        rule base = *r;
        if (dropped >= 0) {
            base.conditions[dropped] = base.conditions[--base.count];
            base.values[dropped] = base.values[base.count];
        }
        count_values(s, &base);
        best = base.worth > best.worth ? base : best;
        for (int position = 0; position <= s->vocabulary->count; position++) {
            bool is_used = false;
            for (int i = 0; i < base.count; i++)
                is_used |= base.conditions[i] == position;
            if (!is_used)
                try_adding(s, &base, position, &best);
        }
    }
    return best;
}

static int by_falling_worth(const void *a, const void *b)
{
    const rule *first = a, *second = b;
    if (first->worth != second->worth)
        return first->worth < second->worth ? 1 : -1;
    return first->conditions[0] - second->conditions[0];
}

static rule best_rule(search *s)
{
    rule empty = {0},
         *starts = allocate((size_t)(MOST_CONDITIONS + 1) * MOST_SEPARATED_CLAUSES, sizeof *starts);
    size_t count = 0;
    count_values(s, &empty);
    for (int position = 0; position <= s->vocabulary->count; position++)
        for (int value = 0; value < MOST_SEPARATED_CLAUSES; value++)
            if (s->by_value[position][value].failed > 0)
                starts[count++] = with_term(s, empty, position, UINT64_C(1) << value,
                                            s->by_value[position][value]);
    qsort(starts, count, sizeof *starts, by_falling_worth);

    rule best = empty;
    for (size_t i = 0; i < count && i < STARTS; i++) {
        rule r = starts[i];
        for (int step = 0; step < MOST_STEPS; step++) {
            rule next = best_neighbour(s, &r);
            if (next.worth <= r.worth)
                break;
            r = next;
        }
        best = r.worth > best.worth && 3 * r.matched.failed >= r.matched.all ? r : best;
    }
    free(starts);
    return best;
}

bool find_separation(const vocabulary *v, const sample samples[], size_t count, separation *found)
{
    search *s = allocate(1, sizeof *s);
    *s = (search){.vocabulary = v, .samples = samples, .count = count, .total.all = (double)count};
    for (size_t i = 0; i < count; i++)
        s->total.failed += samples[i].failed;
    rule best = best_rule(s);
    free(s);

    *found = (separation){.clause = -1};
    for (int position = 0; position <= v->count; position++) {
        for (int i = 0; i < best.count; i++) {
            if (best.conditions[i] == position && position == v->count)
                found->clause = __builtin_ctzll(best.values[i]);
            else if (best.conditions[i] == position)
                found->when.terms[found->when.count++] =
                    (struct term){position, (unsigned)best.values[i]};
        }
    }
    /* With no rule, it is the whole operation that fails, if nearly all of it does. */
    return best.count > 0 ||
           (best.matched.failed > 1 && best.matched.failed >= 0.9 * best.matched.all);
}
