#include "harness/check/gate.h"

int level_broken(const gate *g, const judgement *j)
{
    const json_t *clause = json_object_get(g->set->general_clauses, j->breaks);
    return (int)larger(LEVEL_CORE, find_name(level_names, text_at(clause, "level")));
}

ruling gate_rule(const gate *g, const test_case *t, const judgement *j)
{
    ruling r = {.test = t, .judged = *j, .level = t->level};
    int broken = level_broken(g, j);
    /* Its outcomes stay, so that a baseline is the same at every level. */
    if (broken > g->options->select.level) {
        r.judged = (judgement){VERDICT_PASS, .breaks = j->breaks, .outcome = j->outcome};
        r.judged.margins[BOUND_CORE] = j->margins[BOUND_CORE];
        r.judged.errors = j->errors;
    } else {
        r.level = (int)larger(t->level, broken);
    }
    r.is_required = j->verdict == VERDICT_UNSUPPORTED && matches_any(g->options->required, t->id);
    r.listed = expectations_listing(g->expectations, t, &r.judged);
    baseline_apply(g->baseline, &r, expectations_list(g->expectations, t, KIND_FLAKY));
    return r;
}

bool gate_fails(const gate *g, const test_case *t, const judgement *j)
{
    ruling r = gate_rule(g, t, j);
    return is_against_port(&r);
}

bool gate_expects_luck(const gate *g, const test_case *t, const judgement *j)
{
    cause_set flaky = flaky_causes(g->baseline->flaky, t->id);
    bool is_listed = expectations_list(g->expectations, t, KIND_FLAKY) ||
                     (t->has_bad_call && flaky & 1U << CAUSE_STRAY) ||
                     has_only_causes(j->outcome, flaky);
    return is_listed && !(t->has_bad_call && j->is_in_twin);
}

bool gate_expects_damage(const gate *g, const test_case *t)
{
    return expectations_list(g->expectations, t, KIND_CRASH) ||
           expectations_list(g->expectations, t, KIND_FLAKY) ||
           baseline_expects_damage(g->baseline, t->id);
}
