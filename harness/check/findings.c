/* Sorts the failures of a run by their causes. A failure of a valid call goes with those that share
 * its conditions, whichever clause its case tests. What is left goes by clause. */
#include "harness/check/attempt.h"
#include "harness/check/run.h"
#include "harness/conditions/conjunction.h"
#include "harness/conditions/observe.h"
#include "harness/conditions/separation.h"

#include <stdlib.h>

enum {
    MOST_PER_SYMPTOM = 40,
    PRIOR_CASES = 5, /* So that a clause with two cases does not win by failing both. */
};

typedef struct {
    const check_run *run;
    json_t *findings;
    json_t *clause_numbers;
    bool *is_open; /* For each case: it fails the run, and is in no finding yet. */
    sample *samples;
    size_t *sampled, sample_count; /* The case of each. */
} sorting;

static json_t *entry_at(const sorting *s, size_t index)
{
    return json_array_get(s->run->entries, index);
}

static bool passed(const json_t *entry)
{
    return equal(observed_verdict(entry), "pass");
}

static const char *symptom_of(const json_t *entry)
{
    return text_at(entry, *text_at(entry, "cause") ? "cause" : "verdict");
}

/* Whether the conditions of a valid call, and no other clause or case, may be to blame. */
static bool is_explicable(const sorting *s, size_t index)
{
    const test_case *t = s->run->cases[index];
    const json_t *entry = entry_at(s, index);
    return s->is_open[index] && t->vocabulary && (!t->has_twin || flag_at(entry, "twin")) &&
           equal(text_at(entry, "group"), t->clause) && !has_cause(entry, "state") &&
           !flag_at(entry, "intermittent");
}

static size_t first_failing_call(const json_t *entry)
{
    size_t position = 0;
    for (const char *rest = strchr(outcome_of(entry), ' '); rest && has_prefix(rest + 1, "ok,");
         rest += strlen("ok,"))
        position++;
    return position;
}

/* Those of the first call that failed. */
static condition_row conditions_of_failure(const test_case *t, const json_t *entry)
{
    size_t position = first_failing_call(entry);
    if (position == 0 || t->has_twin)
        return t->conditions;
    json_t *calls = case_calls(t);
    test_call c;
    case_get_call(t, calls, position, &c);
    condition_row conditions = conditions_of_call(t->vocabulary, t->conditions.values[0], &c);
    json_decref(calls);
    return conditions;
}

/* The passes of an operation, and its open failures with one symptom. An empty call has no element
 * to get wrong, so its pass says nothing of a wrong value. */
static void take_samples(sorting *s, const vocabulary *v, const char *symptom)
{
    s->sample_count = 0;
    for (size_t i = 0; i < s->run->count; i++) {
        const test_case *t = s->run->cases[i];
        if (t->vocabulary != v)
            continue;
        bool failed = is_explicable(s, i) && equal(symptom_of(entry_at(s, i)), symptom);
        bool is_blind =
            equal(symptom, "value") && value_of(v, &t->conditions, OF_SIZE, -1) == SIZE_EMPTY;
        if (failed || (passed(entry_at(s, i)) && !is_blind)) {
            int clause = t->has_twin ? -1 : (int)integer_at(s->clause_numbers, t->clause) - 1;
            s->sampled[s->sample_count] = i;
            s->samples[s->sample_count++] = (sample){
                failed ? conditions_of_failure(t, entry_at(s, i)) : t->conditions, clause, failed};
        }
    }
}

static bool all_rely_on(const sorting *s, const separation *found, const char *clause)
{
    for (size_t i = 0; i < s->sample_count; i++) {
        const test_case *t = s->run->cases[s->sampled[i]];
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
        const test_case *t = s->run->cases[s->sampled[i]];
        bool is_member = s->samples[i].failed && separation_has(found, &s->samples[i]);
        lowest = is_member && (!lowest || t->level < lowest->level) ? t : lowest;
        members += is_member;
        needs_no_earlier_call |= is_member && first_failing_call(entry_at(s, s->sampled[i])) == 0;
        if (!t->has_twin)
            add_to_count(member_or(clauses, t->clause, json_object()), is_member ? "in" : "out", 1);
    }
    /* Its cases make many calls, and so meet other faults more often than any others do. */
    if (needs_no_earlier_call)
        json_object_del(clauses, "tensor.stateless");
    const char *best = NULL;
    double best_share = 0;
    for (size_t i = 0; lowest && i < s->sample_count; i++) {
        const char *clause = s->run->cases[s->sampled[i]]->clause;
        const json_t *counts = json_object_get(clauses, clause);
        double in = number_at(counts, "in"),
               share = in / (in + number_at(counts, "out") + PRIOR_CASES);
        if (share > best_share && level_of_clause(s->run, clause) <= lowest->level) {
            best = clause;
            best_share = share;
        }
    }
    /* Rows have the clause of their form, which says nothing if other forms fail as well. */
    const rule_list *own = lowest ? &lowest->vocabulary->clauses : NULL;
    for (int i = 0; best && i < own->count; i++)
        if (equal(best, own->rules[i].text) &&
            2 * number_at(json_object_get(clauses, best), "in") < members)
            best = own->rules[own->count - 1].text;
    json_decref(clauses);
    const char *relied = lowest ? clause_relied_on(s, lowest, found) : NULL;
    if (relied && (!best || level_of_clause(s->run, best) < level_of_clause(s->run, relied)))
        return relied;
    return best || !lowest
               ? best
               : first_that_holds(&lowest->vocabulary->clauses, &lowest->conditions)->text;
}

/* Takes `when`. Two symptoms under the same conditions are one finding. */
static json_t *finding_for(const sorting *s, const char *clause, const vocabulary *v, json_t *when,
                           size_t passes)
{
    json_t *fresh = json_pack("{s:s, s:s*, s:o, s:I, s:[]}", "clause", clause, "operation",
                              v ? v->signature->names[OC_FORM_PLAIN] : NULL, "when", when,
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

/* Its entry stands in for the id until the cases have been sorted. */
static void add_case(const sorting *s, json_t *finding, size_t index)
{
    json_array_append(json_object_get(finding, "cases"), entry_at(s, index));
    json_object_set(entry_at(s, index), "group", json_object_get(finding, "clause"));
    s->is_open[index] = false;
}

static void add_separated(sorting *s, const vocabulary *v, const separation *found)
{
    size_t passes = 0, kept = 0;
    for (size_t i = 0; i < s->sample_count; i++)
        passes += !s->samples[i].failed && separation_has(found, &s->samples[i]);
    const char *clause = clause_to_blame(s, found);
    json_t *finding = finding_for(s, clause, v, conjunction_to_json(v, &found->when), passes);
    for (size_t i = 0; i < s->sample_count; i++) {
        if (s->samples[i].failed && separation_has(found, &s->samples[i])) {
            add_case(s, finding, s->sampled[i]);
            s->run->explanations[s->sampled[i]] =
                (explanation){finding, found->when, found->clause >= 0};
        } else {
            s->sampled[kept] = s->sampled[i];
            s->samples[kept++] = s->samples[i];
        }
    }
    s->sample_count = kept;
}

static void separate_by_conditions(sorting *s)
{
    json_t *tried = json_object();
    for (size_t i = 0; i < s->run->count; i++) {
        if (!is_explicable(s, i))
            continue;
        const vocabulary *v = s->run->cases[i]->vocabulary;
        const char *symptom = symptom_of(entry_at(s, i));
        json_t *symptoms = member_or(tried, v->signature->names[OC_FORM_PLAIN], json_object());
        if (json_object_get(symptoms, symptom))
            continue;
        json_object_set(symptoms, symptom, json_true());
        take_samples(s, v, symptom);
        separation found;
        for (int k = 0;
             k < MOST_PER_SYMPTOM && find_separation(v, s->samples, s->sample_count, &found); k++)
            add_separated(s, v, &found);
    }
    json_decref(tried);
}

/* A twin or a row is a plain call of its operation, and may break any clause that it relies on. */
static const char *clause_of_leftover(const sorting *s, size_t index)
{
    const test_case *t = s->run->cases[index];
    if (!is_explicable(s, index))
        return text_at(entry_at(s, index), "group");
    const char *plain = first_that_holds(&t->vocabulary->clauses, &t->conditions)->text;
    const char *relied = equal(t->clause, plain) && t->level > level_of_clause(s->run, plain)
                             ? clause_relied_on(s, t, NULL)
                             : NULL;
    return relied ? relied : t->has_twin ? plain : t->clause;
}

static void gather_by_clause(const sorting *s)
{
    json_t *passes = json_object();
    FOR_EACH (entry, s->run->entries)
        add_to_count(passes, text_at(entry, "clause"), passed(entry));
    FOR_EACH (entry, s->run->entries) {
        if (!s->is_open[entry_index])
            continue;
        const char *clause = clause_of_leftover(s, entry_index);
        add_case(s, finding_for(s, clause, NULL, json_object(), (size_t)integer_at(passes, clause)),
                 entry_index);
    }
    json_decref(passes);
}

/* One with conditions is best shown by its smallest case, and one without by a case of its clause.
 */
static int compare_examples(const void *a, const void *b, void *has_conditions)
{
    const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;
    int64_t larger_by = *(bool *)has_conditions
                            ? integer_at(first, "elements") - integer_at(second, "elements")
                            : 0;
    int order = larger_by ? (larger_by > 0) - (larger_by < 0)
                          : is_better_example(second, first) - is_better_example(first, second);
    return order ? order : strcmp(text_at(first, "id"), text_at(second, "id"));
}

static void list_ids(json_t *finding)
{
    json_t *cases = json_object_get(finding, "cases");
    json_t **entries = allocate(json_array_size(cases), sizeof(json_t *));
    FOR_EACH (entry, cases)
        entries[entry_index] = entry;
    bool has_conditions = json_object_size(json_object_get(finding, "when")) > 0;
    qsort_r(entries, json_array_size(cases), sizeof(json_t *), compare_examples, &has_conditions);
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_array_set(cases, i, json_object_get(entries[i], "id"));
    free(entries);
}

json_t *find_causes(const check_run *run)
{
    sorting s = {run,
                 json_array(),
                 json_object(),
                 allocate(run->count, sizeof(bool)),
                 allocate(run->count, sizeof(sample)),
                 allocate(run->count, sizeof(size_t)),
                 0};
    FOR_EACH (entry, run->entries) {
        s.is_open[entry_index] = is_failure(entry);
        size_t known = json_object_size(s.clause_numbers);
        if (known < MOST_SEPARATED_CLAUSES)
            member_or(s.clause_numbers, text_at(entry, "clause"),
                      json_integer((json_int_t)known + 1));
    }
    separate_by_conditions(&s);
    gather_by_clause(&s);

    json_t *by_level = json_array();
    for (int level = LEVEL_CORE; level <= LEVEL_STRICT; level++)
        FOR_EACH (finding, s.findings)
            if (level_of_clause(run, text_at(finding, "clause")) == level)
                json_array_append(by_level, finding);
    FOR_EACH (finding, by_level)
        list_ids(finding);
    json_decref(s.findings);
    json_decref(s.clause_numbers);
    free(s.is_open);
    free(s.samples);
    free(s.sampled);
    return by_level;
}
