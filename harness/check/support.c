#include "harness/check/support.h"

#include "harness/check/attempt.h"
#include "harness/check/problems.h"
#include "harness/command/claims.h"

enum {
    LARGEST_PROBE = 1 << 20 /* Bytes. */
};

const char *obstacle(const support *s, const test_case *t)
{
    FOR_EACH (need, t->needs)
        if (!port_has_feature(s->port, text_of(need)))
            return text_of(need);
    return footprint_on(s->port, t) > s->gate->options->memory_bytes ? "memory" : NULL;
}

/* An array of their names. */
static json_t *selected_functions(const support *s)
{
    json_auto_t *seen = json_object();
    for (const test_case *const *t = s->selected; *t; t++)
        json_object_set(seen, (*t)->operation, json_true());
    return sorted_keys(seen);
}

void ask_for_functions(const support *s)
{
    json_auto_t *names = selected_functions(s);
    FOR_EACH (name, names)
        if (port_find(s->port, text_of(name)) != FUNCTION_PRESENT)
            json_object_set(s->absent, text_of(name), json_true());
}

/* Tries the case outside the run, unless it needs more than `most_bytes`. */
static bool can_be_judged(const support *s, const test_case *t, int64_t most_bytes)
{
    case_set_read(s->gate->set, t);
    if (obstacle(s, t) || t->footprint_with_holes > most_bytes)
        return false;
    judgement j = attempt_case(s->port, s->memory, t);
    bool judged = j.verdict != VERDICT_UNSUPPORTED && j.verdict != VERDICT_MISSING;
    judgement_release(&j);
    return judged;
}

bool supports_some_of(const support *s, const char *function)
{
    size_t count;
    const test_case *const *cases = cases_of_function(s->gate->set, function, &count);
    for (size_t i = 0; i < count; i++)
        if (cases[i]->edition <= s->gate->set->edition && can_be_judged(s, cases[i], LARGEST_PROBE))
            return true;
    return false;
}

void probe_functions(const support *s, const json_t *supported)
{
    json_auto_t *names = selected_functions(s);
    FOR_EACH (name, names)
        if (!json_object_get(supported, text_of(name)) && !supports_some_of(s, text_of(name)))
            json_object_set(s->absent, text_of(name), json_true());
}

json_t *unjudged_operations(const support *s, const json_t *entries)
{
    const declaration *declarations = s->gate->set->declarations;
    const selection *select = &s->gate->options->select;
    json_auto_t *judged = json_object(), *unjudged = json_object();
    FOR_EACH (entry, entries) {
        const char *listed = listed_operation(s->port, declarations, text_at(entry, "op"));
        if (listed && was_judged(entry))
            json_object_set(judged, listed, json_true());
    }
    for (const test_case *const *t = s->selected; *t; t++) {
        const char *listed = listed_operation(s->port, declarations, (*t)->operation);
        bool is_absent = flag_at(s->absent, (*t)->operation);
        /* The list does not promise an in-place form or a gradient. */
        if (!listed || flag_at(judged, listed) || (is_absent && !equal(listed, (*t)->operation)))
            continue;
        bool is_elsewhere = (t - s->selected) % select->shard_count != select->shard - 1;
        if (is_elsewhere && !is_absent && can_be_judged(s, *t, INT64_MAX)) {
            json_object_set(judged, listed, json_true());
            json_object_del(unjudged, listed);
        } else {
            json_object_set(unjudged, listed, json_true());
        }
    }
    return sorted_keys(unjudged);
}
