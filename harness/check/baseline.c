#include "harness/check/baseline.h"

#include "harness/judge/outcome.h"

#include <fnmatch.h>
#include <stdlib.h>

static const json_t *recorded_for(const baseline *b, const char *id)
{
    return json_object_get(json_object_get(b->cases, id), "outcomes");
}

json_t *flaky_causes(json_t *patterns, const char *id)
{
    json_t *causes = json_object(), *listed;
    const char *glob;
    json_object_foreach (patterns, glob, listed)
        if (fnmatch(glob, id, 0) == 0)
            json_object_update(causes, listed);
    return causes;
}

bool has_only_causes(const char *outcome, const json_t *allowed)
{
    if (outcome_is_spoiling(outcome))
        return json_object_get(allowed, "state");
    json_t *causes = outcome_causes(outcome), *unused;
    const char *cause;
    bool only = true;
    json_object_foreach (causes, cause, unused)
        only &= json_object_get(allowed, cause) != NULL;
    json_decref(causes);
    return only;
}

static bool is_recorded(const char *outcome, const json_t *recorded)
{
    char *pinned_by_cause = outcome_without_digests(outcome);
    bool found = lists_text(recorded, outcome) || lists_text(recorded, pinned_by_cause);
    free(pinned_by_cause);
    return found;
}

/* Each call must fail as it did, or for a flaky cause. */
static bool is_known(const char *outcome, const json_t *recorded, const json_t *flaky)
{
    if (!outcome_is_judged(outcome) || is_recorded(outcome, recorded))
        return true;
    if (outcome_is_spoiling(outcome))
        return has_only_causes(outcome, flaky);
    json_t *words = outcome_words(outcome), *old_words = json_array();
    FOR_EACH (old, recorded) {
        json_t *more = outcome_words(text_of(old));
        json_array_extend(old_words, more);
        json_decref(more);
    }
    bool known = true, any_flaky = json_array_size(words) == 0;
    FOR_EACH (word, words) {
        bool is_flaky = has_only_causes(text_of(word), flaky);
        known &= is_flaky || is_recorded(text_of(word), old_words);
        any_flaky |= is_flaky;
    }
    json_decref(old_words);
    json_decref(words);
    return known && any_flaky;
}

static bool has_failure(const json_t *outcomes)
{
    FOR_EACH (outcome, outcomes)
        if (outcome_is_judged(text_of(outcome)) && !equal(text_of(outcome), "pass"))
            return true;
    return false;
}

bool baseline_has_judged(const baseline *b, const char *id)
{
    const json_t *recorded = recorded_for(b, id);
    FOR_EACH (outcome, recorded)
        if (!outcome_is_judged(text_of(outcome)))
            return false;
    return recorded;
}

bool baseline_expects_damage(const baseline *b, const char *id)
{
    json_t *causes = flaky_causes(b->flaky, id);
    bool expected = any_is_unsafe(recorded_for(b, id)) || json_object_get(causes, "stray");
    json_decref(causes);
    return expected;
}

const char *change_in(const json_t *entry)
{
    return text_at(json_object_get(entry, "baseline"), "change");
}

static void note_change(json_t *entry, const char *change, const json_t *recorded)
{
    json_object_set_new(entry, "baseline",
                        json_pack("{s:s, s:o*}", "change", change, "was",
                                  recorded ? joined(recorded, " | ") : NULL));
}

static void accept(const baseline *b, json_t *entry)
{
    int line = (int)integer_at(json_object_get(b->cases, text_at(entry, "id")), "line");
    if (fails_run(entry))
        mark_as_listed(entry, line, "baseline", "It is in the baseline.");
}

static void withdraw_waiver(json_t *entry)
{
    json_object_set_new(entry, "verdict", json_string(observed_verdict(entry)));
    json_object_del(entry, "observed");
    json_object_del(entry, "expectation");
}

static void compare_pass(json_t *entry, const json_t *recorded, const json_t *flaky)
{
    bool could_pass = false;
    FOR_EACH (outcome, recorded)
        could_pass |= has_only_causes(text_of(outcome), flaky);
    if (recorded && !could_pass)
        note_change(entry, has_failure(recorded) ? "fixed" : "gained", recorded);
}

static void compare_unjudged(const baseline *b, json_t *entry, const json_t *recorded)
{
    bool is_missing = equal(observed_verdict(entry), "missing");
    if (lists_text(recorded, is_missing ? "missing" : "unsupported required")) {
        accept(b, entry);
    } else if (baseline_has_judged(b, text_at(entry, "id"))) {
        note_change(entry, "lost", recorded);
        withdraw_waiver(entry);
        json_object_set(entry, "required", json_true());
    }
}

static void compare_failure(const baseline *b, json_t *entry, const json_t *recorded,
                            const json_t *flaky, bool may_vary)
{
    json_t *outcomes = outcomes_in(entry);
    bool known = true;
    FOR_EACH (each, outcomes) {
        /* A flaky line lets a failure come and go, but not one wrong result become another. */
        bool is_luck = may_vary && (!has_failure(recorded) || any_is_unsafe(recorded) ||
                                    outcome_is_unsafe(text_of(each)));
        known &= is_luck || is_known(text_of(each), recorded, flaky);
    }
    json_decref(outcomes);
    if (known) {
        /* Where memory is damaged, it is the pass that was luck. */
        bool could_pass = lists_text(recorded, "pass") && !any_is_unsafe(recorded);
        if (could_pass || (!has_failure(recorded) && (recorded || !has_verdict(entry, "expected"))))
            note_change(entry, "flaky", recorded);
        accept(b, entry);
    } else if (recorded || !has_verdict(entry, "expected")) {
        withdraw_waiver(entry);
        note_change(entry, has_failure(recorded) ? "changed" : "new", recorded);
    }
}

bool is_lasting_flaky_failure(const json_t *entry)
{
    return equal(change_in(entry), "flaky") && !flag_at(entry, "intermittent") &&
           !has_cause(entry, "state");
}

void baseline_refuse_lasting_failure(const baseline *b, json_t *entry)
{
    if (is_lasting_flaky_failure(entry)) {
        withdraw_waiver(entry);
        note_change(entry, "new", recorded_for(b, text_at(entry, "id")));
    }
}

void baseline_apply(const baseline *b, json_t *entry, bool may_vary)
{
    if (!b->options)
        return;
    const char *id = text_at(entry, "id"), *verdict = observed_verdict(entry);
    const json_t *recorded = recorded_for(b, id);
    json_t *flaky = flaky_causes(b->flaky, id);
    if (!outcome_is_judged(verdict))
        compare_unjudged(b, entry, recorded);
    else if (!equal(verdict, "pass"))
        compare_failure(b, entry, recorded, flaky, may_vary);
    else if (!may_vary && !json_object_get(entry, "breaks"))
        compare_pass(entry, recorded, flaky);
    json_decref(flaky);
}
