#include "harness/check/baseline.h"

#include <fnmatch.h>

static const char *recorded_for(const baseline *b, const char *id)
{
    return json_string_value(json_object_get(b->cases, id));
}

cause_set flaky_causes(json_t *patterns, const char *id)
{
    cause_set causes = 0;
    const char *glob;
    json_t *listed;
    json_object_foreach (patterns, glob, listed)
        if (fnmatch(glob, id, 0) == 0)
            causes |= (cause_set)json_integer_value(listed);
    return causes;
}

void add_flaky_causes(json_t *patterns, const char *glob, cause_set causes)
{
    json_object_set_new(patterns, glob, json_integer(integer_at(patterns, glob) | causes));
}

/* For two outcomes or two words. One that was recorded without digests stands for any. */
static bool matches(const char *seen, const char *recorded)
{
    return strchr(recorded, '=') ? equal(seen, recorded) : outcomes_are_alike(seen, recorded);
}

static bool has_word(const char *recorded, const char *word)
{
    FOR_EACH_PART (old, recorded, BAR)
        FOR_EACH_PART (old_word, words_of(old), ",")
            if (matches(word, old_word))
                return true;
    return false;
}

/* Each call must fail as it did, or for a flaky cause. */
static bool is_known(const char *outcome, const char *recorded, cause_set flaky)
{
    FOR_EACH_PART (old, recorded, BAR)
        if (matches(outcome, old))
            return true;
    if (!outcome_is_judged(outcome) || has_only_causes(outcome, flaky))
        return true;
    FOR_EACH_PART (word, words_of(outcome), ",")
        if (!has_only_causes(word, flaky) && !has_word(recorded, word))
            return false;
    return !outcome_is_spoiling(outcome) && causes_in(outcome) & flaky;
}

static bool has_failure(const char *outcomes)
{
    FOR_EACH_PART (outcome, outcomes, BAR)
        if (outcome_is_judged(outcome) && !equal(outcome, "pass"))
            return true;
    return false;
}

bool baseline_has_judged(const baseline *b, const char *id)
{
    FOR_EACH_PART (outcome, recorded_for(b, id), BAR)
        if (!outcome_is_judged(outcome))
            return false;
    return recorded_for(b, id);
}

bool baseline_expects_damage(const baseline *b, const char *id)
{
    return causes_in(recorded_for(b, id)) & UNSAFE_CAUSES ||
           flaky_causes(b->flaky, id) & 1U << CAUSE_STRAY;
}

static void accept(const baseline *b, ruling *r)
{
    if (is_against_port(r))
        r->listed = (listing){KIND_BASELINE, (int)integer_at(b->numbers, r->test->id), NULL,
                              "It is in the baseline."};
}

static void compare_pass(ruling *r, cause_set flaky)
{
    FOR_EACH_PART (outcome, r->was, BAR)
        if (has_only_causes(outcome, flaky))
            return;
    r->change = !r->was ? CHANGE_NONE : has_failure(r->was) ? CHANGE_FIXED : CHANGE_GAINED;
}

static void compare_unjudged(const baseline *b, ruling *r)
{
    if (lists_outcome(r->was,
                      r->judged.verdict == VERDICT_MISSING ? "missing" : "unsupported required")) {
        accept(b, r);
    } else if (baseline_has_judged(b, r->test->id)) {
        r->change = CHANGE_LOST;
        r->listed.kind = KIND_NONE;
        r->is_required = true;
    }
}

static void compare_failure(const baseline *b, ruling *r, cause_set flaky, bool may_vary)
{
    bool known = true, did_fail = has_failure(r->was),
         was_unsafe = causes_in(r->was) & UNSAFE_CAUSES;
    bool is_ours_to_say = r->was || !r->listed.kind;
    FOR_EACH_PART (outcome, r->judged.outcome, BAR) {
        /* A flaky line lets a failure come and go, but not one wrong result become another. */
        bool is_luck = may_vary && (!did_fail || was_unsafe || causes_in(outcome) & UNSAFE_CAUSES);
        known &= is_luck || is_known(outcome, r->was, flaky);
    }
    if (known) {
        /* Where memory is damaged, it is the pass that was luck. */
        if ((lists_outcome(r->was, "pass") && !was_unsafe) || (!did_fail && is_ours_to_say))
            r->change = CHANGE_FLAKY;
        accept(b, r);
    } else if (is_ours_to_say) {
        r->listed.kind = KIND_NONE;
        r->change = did_fail ? CHANGE_CHANGED : CHANGE_NEW;
    }
}

bool is_lasting_flaky_failure(const ruling *r)
{
    return r->change == CHANGE_FLAKY && !r->judged.is_intermittent &&
           r->judged.cause != CAUSE_STATE;
}

void baseline_apply(const baseline *b, ruling *r, bool may_vary)
{
    if (!b->options)
        return;
    cause_set flaky = flaky_causes(b->flaky, r->test->id);
    r->was = recorded_for(b, r->test->id);
    if (r->judged.verdict == VERDICT_UNSUPPORTED || r->judged.verdict == VERDICT_MISSING)
        compare_unjudged(b, r);
    else if (has_failed(&r->judged))
        compare_failure(b, r, flaky, may_vary);
    else if (r->judged.verdict == VERDICT_PASS && !may_vary && !r->judged.breaks)
        compare_pass(r, flaky);
}
