#include "harness/check/gate.h"

#include "harness/base/text.h"
#include "harness/check/attempt.h"

static json_t *rerun_command(const options *o, const test_case *t, const char *victim)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    fputs("opconform check", stream);
    print_shell_word(stream, o->operands[0]);
    options_print_port(stream, o);
    if (o->golden) {
        fputs(" --golden", stream);
        print_shell_word(stream, o->golden);
    }
    if (t->footprint_with_holes > 1 << 30 && o->memory_bytes > 1 << 30)
        fprintf(stream, " --memory %lld", (long long)(o->memory_bytes >> 20));
    fputs(" --filter", stream);
    print_shell_word(stream, t->id);
    if (*victim) {
        fputs(" --filter", stream);
        print_shell_word(stream, victim);
    }
    return text_end(&text);
}

int level_broken(const gate *g, const json_t *finding)
{
    const json_t *clause = json_object_get(g->set->general_clauses, text_at(finding, "breaks"));
    return (int)larger(LEVEL_CORE, find_name(level_names, text_at(clause, "level")));
}

json_t *gate_entry(const gate *g, const test_case *t, const json_t *finding)
{
    int broken = level_broken(g, finding);
    bool is_tolerated = broken > g->options->select.level;
    json_t *entry =
        json_pack("{s:s, s:s, s:s, s:s}", "id", t->id, "op", t->operation, "clause", t->clause,
                  "level", level_names[is_tolerated ? t->level : larger(t->level, broken)]);
    /* Its outcomes stay, so that a baseline is the same at every level. */
    json_object_update_new(entry, is_tolerated
                                      ? json_pack("{s:s, s:O, s:O}", "verdict", "pass", "breaks",
                                                  json_object_get(finding, "breaks"), "outcomes",
                                                  json_object_get(finding, "outcomes"))
                                      : json_incref((json_t *)finding));
    json_object_del(entry, "overrun");
    json_object_del(entry, "let_through");
    if (is_failure(entry)) {
        json_object_set_new(entry, "elements", json_integer(t->elements));
        json_object_set_new(entry, "rerun", rerun_command(g->options, t, text_at(entry, "victim")));
    }
    if (has_verdict(entry, "unsupported") && matches_any(g->options->required, t->id))
        json_object_set_new(entry, "required", json_true());
    expectations_apply(g->expectations, t, entry);
    baseline_apply(g->baseline, entry, expectations_list(g->expectations, t, "flaky"));
    /* One outcome that is a bare verdict would only say the same again. */
    const json_t *outcomes = json_object_get(entry, "outcomes");
    if (json_array_size(outcomes) == 1 && !strchr(text_of(json_array_get(outcomes, 0)), ' '))
        json_object_del(entry, "outcomes");
    return entry;
}

bool gate_fails(const gate *g, const test_case *t, const json_t *finding)
{
    if (find_name(verdict_names, text_at(finding, "verdict")) < 0)
        return false;
    json_t *entry = gate_entry(g, t, finding);
    bool fails = fails_run(entry);
    json_decref(entry);
    return fails;
}

bool gate_expects_luck(const gate *g, const test_case *t, const json_t *finding)
{
    json_t *causes = flaky_causes(g->baseline->flaky, t->id);
    bool is_listed = expectations_list(g->expectations, t, "flaky") ||
                     (t->has_bad_call && json_object_get(causes, "stray")) ||
                     has_only_causes(outcome_of(finding), causes);
    json_decref(causes);
    return is_listed && !(t->has_bad_call && flag_at(finding, "twin"));
}

bool gate_expects_damage(const gate *g, const test_case *t)
{
    return expectations_list(g->expectations, t, "crash") ||
           expectations_list(g->expectations, t, "flaky") ||
           baseline_expects_damage(g->baseline, t->id);
}
