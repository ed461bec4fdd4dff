/* Sorts the failures of a run by their causes. A failure of a valid call goes with those that share
 * its symptom and its conditions, whichever clause its case tests. What is left goes by clause. */
#include "harness/check/run.h"
#include "harness/conditions/separation.h"

#include <stdlib.h>

enum {
    MOST_PER_SYMPTOM = 40,
    PRIOR_CASES = 5, /* So that a clause with two cases does not win by failing both. */
};

typedef struct {
    const check_run *run;
    ruling *rulings;
    json_t *findings;
    json_t *clause_numbers;
    bool *is_open; /* For each case: it fails the run, and is in no finding yet. */
    sample *samples;
    size_t *sampled, sample_count; /* The case of each. */
} sorting;

static bool fail_alike(const judgement *a, const judgement *b)
{
    return equal(symptom_of(a), symptom_of(b)) &&
           is_only_less_accurate(a) == is_only_less_accurate(b);
}

/* Whether the conditions of a valid call, and no other clause or case, may be to blame. */
static bool is_explicable(const sorting *s, size_t index)
{
    const ruling *r = &s->rulings[index];
    const test_case *t = r->test;
    return s->is_open[index] && t->declaration && (!t->has_twin || r->judged.is_in_twin) &&
           (equal(r->group, t->clause) || is_only_less_accurate(&r->judged)) &&
           r->judged.cause != CAUSE_STATE && !r->judged.is_intermittent;
}

static size_t first_failing_call(const ruling *r)
{
    size_t position = 0;
    for (const char *rest = words_of(r->judged.outcome); has_prefix(rest, "ok,");
         rest += strlen("ok,"))
        position++;
    return position;
}

/* Those of the first call that failed. */
static condition_row conditions_of_failure(const ruling *r)
{
    const test_case *t = r->test;
    size_t position = first_failing_call(r);
    return position == 0 || t->has_twin ? t->conditions : conditions_of_call(t, position);
}

/* The passes of an operation, and its open failures with one symptom. An empty call has no element
 * to get wrong, so its pass says nothing of a wrong value. */
static void take_samples(sorting *s, const declaration *d, const judgement *like)
{
    s->sample_count = 0;
    for (size_t i = 0; i < s->run->count; i++) {
        const test_case *t = s->rulings[i].test;
        if (t->declaration != d)
            continue;
        bool failed = is_explicable(s, i) && fail_alike(&s->rulings[i].judged, like);
        bool is_blind = like->cause == CAUSE_VALUE &&
                        equal(value_of(&d->vocabulary, &t->conditions, "size"), "0");
        if (failed || (s->rulings[i].judged.verdict == VERDICT_PASS && !is_blind)) {
            int clause = t->has_twin ? -1 : (int)integer_at(s->clause_numbers, t->clause) - 1;
            s->sampled[s->sample_count] = i;
            s->samples[s->sample_count++] = (sample){
                failed ? conditions_of_failure(&s->rulings[i]) : t->conditions, clause, failed};
        }
    }
}

static bool all_rely_on(const sorting *s, const separation *found, const char *clause)
{
    for (size_t i = 0; i < s->sample_count; i++) {
        const test_case *t = s->rulings[s->sampled[i]].test;
        if (s->samples[i].failed && separation_has(found, &s->samples[i]) &&
            !equal(t->clause, clause) && !lists_text(t->relies, clause))
            return false;
    }
    return true;
}

/* A higher clause that the case relies on, and with `found`, all its failures do. NULL if there is
 * none. */
static const char *clause_relied_on(const sorting *s, const test_case *t, const separation *found)
{
    const char *highest = NULL;
    FOR_EACH (each, t->relies) {
        const char *clause = text_of(each);
        if ((!highest || level_of_clause(s->run, clause) > level_of_clause(s->run, highest)) &&
            (!found || all_rely_on(s, found, clause)))
            highest = clause;
    }
    return highest;
}

/* The clause whose own cases fail most surely, among those at the level of the lowest failure. If
 * that is below what all the failures rely on, the port has not been shown to break it. */
static const char *clause_to_blame(const sorting *s, const separation *found)
{
    json_t *clauses = json_object();
    const test_case *lowest = NULL;
    double members = 0;
    bool needs_no_earlier_call = false;
    for (size_t i = 0; i < s->sample_count; i++) {
        const test_case *t = s->rulings[s->sampled[i]].test;
        bool is_member = s->samples[i].failed && separation_has(found, &s->samples[i]);
        lowest = is_member && (!lowest || t->level < lowest->level) ? t : lowest;
        members += is_member;
        needs_no_earlier_call |= is_member && first_failing_call(&s->rulings[s->sampled[i]]) == 0;
        if (!t->has_twin)
            add_to_count(member_or(clauses, t->clause, json_object()), is_member ? "in" : "out", 1);
    }
    /* Its cases make many calls, and so meet other faults more often than any others do. */
    if (needs_no_earlier_call)
        json_object_del(clauses, "tensor.stateless");
    const char *best = NULL;
    double best_share = 0;
    for (size_t i = 0; lowest && i < s->sample_count; i++) {
        const char *clause = s->rulings[s->sampled[i]].test->clause;
        const json_t *counts = json_object_get(clauses, clause);
        double in = number_at(counts, "in"),
               share = in / (in + number_at(counts, "out") + PRIOR_CASES);
        if (share > best_share && level_of_clause(s->run, clause) <= lowest->level) {
            best = clause;
            best_share = share;
        }
    }
    /* Rows have the clause of their form, which says nothing if other forms fail as well. */
    const declaration *d = lowest ? lowest->declaration : NULL;
    for (int i = 0; best && i < d->test_count; i++)
        if (equal(best, d->tests[i].clause) &&
            2 * number_at(json_object_get(clauses, best), "in") < members)
            best = d->tests[d->test_count - 1].clause;
    json_decref(clauses);
    const char *relied = lowest ? clause_relied_on(s, lowest, found) : NULL;
    if (relied && (!best || level_of_clause(s->run, best) < level_of_clause(s->run, relied)))
        return relied;
    return best || !lowest ? best : clause_tested(d, &lowest->conditions);
}

/* Takes `when`. */
static json_t *finding_for(const sorting *s, const char *clause, const judgement *like,
                           const declaration *d, json_t *when, size_t passes)
{
    json_t *fresh = json_pack("{s:s, s:s, s:s*, s:o, s:I, s:[]}", "clause", clause, "symptom",
                              symptom_of(like), "operation", d ? d->name : NULL, "when", when,
                              "passing", (json_int_t)passes, "cases");
    FOR_EACH (each, s->findings) {
        if (are_one_finding(each, fresh)) {
            json_decref(fresh);
            return each;
        }
    }
    json_array_append_new(s->findings, fresh);
    return fresh;
}

static void add_case(const sorting *s, json_t *finding, size_t index)
{
    json_array_append_new(json_object_get(finding, "cases"), json_integer((json_int_t)index));
    s->rulings[index].group = text_at(finding, "clause");
    s->is_open[index] = false;
}

/* Whether a wrong value says too little to be a finding beside another under the same conditions,
 * or has the other's symptom too. A wrong kernel is also less accurate, wherever the core bound is
 * too wide to show it. */
static bool may_join(const judgement *j, const judgement *like)
{
    if (like->cause != CAUSE_VALUE || j->cause != CAUSE_VALUE)
        return false;
    if (is_only_less_accurate(like) != is_only_less_accurate(j))
        return is_only_less_accurate(j);
    int symptom = main_symptom(like->symptoms);
    return !j->symptoms.is_firm ||
           (symptom != SYMPTOM_VALUE && !(j->symptoms.lacked >> symptom & 1));
}

/* A call with special values of several kinds is classed by one of them. So where the symptom says
 * which values go wrong, it stands in for the conditions on values. */
static conjunction widened(const vocabulary *v, const conjunction *when, const judgement *like)
{
    bool names_values =
        like->cause == CAUSE_VALUE && main_symptom(like->symptoms) <= SYMPTOM_FLUSHED;
    conjunction wide = {0};
    for (int i = 0; i < when->count; i++)
        if (!names_values || !has_suffix(v->conditions[when->terms[i].condition].name, ".values"))
            wide.terms[wide.count++] = when->terms[i];
    return wide;
}

static void add_separated(sorting *s, const declaration *d, const separation *found,
                          const judgement *like)
{
    size_t passes = 0, kept = 0;
    for (size_t i = 0; i < s->sample_count; i++)
        passes += !s->samples[i].failed && separation_has(found, &s->samples[i]);
    const char *clause = is_only_less_accurate(like) ? ACCURACY_CLAUSE : clause_to_blame(s, found);
    json_t *finding =
        finding_for(s, clause, like, d, conjunction_to_json(&d->vocabulary, &found->when), passes);
    for (size_t i = 0; i < s->sample_count; i++) {
        if (s->samples[i].failed && separation_has(found, &s->samples[i])) {
            add_case(s, finding, s->sampled[i]);
            s->run->explanations[s->sampled[i]] =
                (explanation){finding, found->when, found->clause >= 0};
        }
    }
    conjunction wide = widened(&d->vocabulary, &found->when, like);
    for (size_t i = 0; found->clause < 0 && i < s->run->count; i++) {
        const ruling *r = &s->rulings[i];
        if (r->test->declaration != d || !is_explicable(s, i) ||
            r->level < level_of_clause(s->run, clause))
            continue;
        condition_row row = conditions_of_failure(r);
        if (conjunction_holds(&found->when, &row) && may_join(&r->judged, like)) {
            add_case(s, finding, i);
            s->run->explanations[i] = (explanation){finding, found->when, false};
        } else if (conjunction_holds(&wide, &row) && fail_alike(&r->judged, like)) {
            add_case(s, finding, i);
        }
    }
    for (size_t i = 0; i < s->sample_count; i++) {
        s->sampled[kept] = s->sampled[i];
        s->samples[kept] = s->samples[i];
        kept += !s->samples[i].failed || s->is_open[s->sampled[i]];
    }
    s->sample_count = kept;
}

/* An open case of the commonest kind of failure that has not been tried, or NULL. Lesser accuracy
 * comes last. */
static const ruling *next_kind(const sorting *s, json_t *tried)
{
    json_auto_t *counts = json_object(), *best_key = NULL;
    const ruling *best = NULL;
    int64_t most = 0;
    for (const ruling *r = s->rulings; r < s->rulings + s->run->count; r++) {
        if (!is_explicable(s, (size_t)(r - s->rulings)))
            continue;
        bool is_late = is_only_less_accurate(&r->judged);
        json_auto_t *key =
            formatted("%s %s %d", r->test->declaration->name, symptom_of(&r->judged), is_late);
        add_to_count(counts, text_of(key), 1);
        int64_t rank = integer_at(counts, text_of(key)) + (is_late ? 0 : INT32_MAX);
        if (rank > most && !flag_at(tried, text_of(key))) {
            json_decref(best_key);
            best_key = json_incref(key);
            best = r;
            most = rank;
        }
    }
    json_object_set(tried, text_of(best_key), json_true());
    return best;
}

static void separate_by_conditions(sorting *s)
{
    json_auto_t *tried = json_object();
    for (const ruling *r; (r = next_kind(s, tried));) {
        const declaration *d = r->test->declaration;
        take_samples(s, d, &r->judged);
        separation found;
        for (int k = 0; k < MOST_PER_SYMPTOM &&
                        find_separation(&d->vocabulary, s->samples, s->sample_count, &found);
             k++)
            add_separated(s, d, &found, &r->judged);
    }
}

/* Wrong arithmetic has a symptom now and then by chance. So a failure that no conditions of its own
 * explain goes with a finding of plain wrong values, if it has that one's conditions. */
static void join_wrong_values(const sorting *s)
{
    FOR_EACH (finding, s->findings) {
        size_t first =
            (size_t)json_integer_value(json_array_get(json_object_get(finding, "cases"), 0));
        explanation why = s->run->explanations[first];
        int level = level_of_clause(s->run, text_at(finding, "clause"));
        if (why.is_within_clause || !equal(text_at(finding, "symptom"), "value"))
            continue;
        for (size_t i = 0; i < s->run->count; i++) {
            const ruling *r = &s->rulings[i];
            if (r->test->declaration != s->rulings[first].test->declaration ||
                !is_explicable(s, i) || r->judged.cause != CAUSE_VALUE || r->level < level)
                continue;
            condition_row row = conditions_of_failure(r);
            if (conjunction_holds(&why.when, &row)) {
                add_case(s, finding, i);
                s->run->explanations[i] = why;
            }
        }
    }
}

/* A twin or a row is a plain call of its operation, and may break any clause that it relies on. */
static const char *clause_of_leftover(const sorting *s, size_t index)
{
    const test_case *t = s->rulings[index].test;
    if (!is_explicable(s, index) || s->rulings[index].judged.breaks)
        return s->rulings[index].group;
    const char *plain = clause_tested(t->declaration, &t->conditions);
    const char *relied = equal(t->clause, plain) && t->level > level_of_clause(s->run, plain)
                             ? clause_relied_on(s, t, NULL)
                             : NULL;
    return relied ? relied : t->has_twin ? plain : t->clause;
}

static void gather_by_clause(const sorting *s)
{
    json_auto_t *passes = json_object();
    for (size_t i = 0; i < s->run->count; i++)
        add_to_count(passes, s->rulings[i].test->clause,
                     s->rulings[i].judged.verdict == VERDICT_PASS);
    /* A symptom that may be chance goes with a firm one of its clause, if there is one. */
    json_auto_t *of_values = json_object();
    for (int is_firm = 1; is_firm >= 0; is_firm--) {
        for (size_t i = 0; i < s->run->count; i++) {
            const judgement *j = &s->rulings[i].judged;
            if (!s->is_open[i] || (j->cause != CAUSE_VALUE || j->symptoms.is_firm) != is_firm)
                continue;
            const char *clause = clause_of_leftover(s, i);
            json_t *finding = is_firm ? NULL : json_object_get(of_values, clause);
            if (!finding)
                finding = finding_for(s, clause, j, NULL, json_object(),
                                      (size_t)integer_at(passes, clause));
            if (j->cause == CAUSE_VALUE)
                member_or(of_values, clause, json_incref(finding));
            add_case(s, finding, i);
        }
    }
}

json_t *find_causes(const check_run *run)
{
    sorting s = {run,
                 run->rulings,
                 json_array(),
                 json_object(),
                 allocate(run->count, sizeof(bool)),
                 allocate(run->count, sizeof(sample)),
                 allocate(run->count, sizeof(size_t)),
                 0};
    for (size_t i = 0; i < run->count; i++) {
        s.is_open[i] = has_failed(&run->rulings[i].judged) && !run->rulings[i].listed.kind;
        size_t known = json_object_size(s.clause_numbers);
        if (known < MOST_SEPARATED_CLAUSES)
            member_or(s.clause_numbers, run->rulings[i].test->clause,
                      json_integer((json_int_t)known + 1));
    }
    separate_by_conditions(&s);
    join_wrong_values(&s);
    gather_by_clause(&s);

    json_t *by_level = json_array();
    for (int level = LEVEL_CORE; level <= LEVEL_STRICT; level++)
        FOR_EACH (finding, s.findings)
            if (level_of_clause(run, text_at(finding, "clause")) == level)
                json_array_append(by_level, finding);
    json_decref(s.findings);
    json_decref(s.clause_numbers);
    free(s.is_open);
    free(s.samples);
    free(s.sampled);
    return by_level;
}

static int compare_sizes_first(const json_t *a, const json_t *b)
{
    int64_t larger_by = integer_at(a, "elements") - integer_at(b, "elements");
    return larger_by ? (larger_by > 0) - (larger_by < 0) : compare_examples(a, b);
}

/* One with conditions is best shown by its smallest case, and one without by a case of its clause.
 */
void list_examples_first(const check_run *run, json_t *findings)
{
    FOR_EACH (finding, findings) {
        json_t *cases = json_object_get(finding, "cases");
        FOR_EACH (index, cases)
            json_array_set(cases, index_index,
                           json_array_get(run->entries, (size_t)json_integer_value(index)));
        bool has_conditions = json_object_size(json_object_get(finding, "when")) > 0;
        sort_array(cases, has_conditions ? compare_sizes_first : compare_examples);
        FOR_EACH (entry, cases)
            json_array_set(cases, entry_index, json_object_get(entry, "id"));
    }
}
