/* Turns a ruling into the case's entry in the JSON of a check. */
#include "harness/check/run.h"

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
    if (t->is_quick && o->port.operations && !o->golden)
        fputs(" --quick", stream);
    if (t->footprint_with_holes > 1 << 30 && o->memory_bytes > 1 << 30)
        fprintf(stream, " --memory %lld", (long long)(o->memory_bytes >> 20));
    fputs(" --filter", stream);
    print_shell_word(stream, t->id);
    if (victim) {
        fputs(" --filter", stream);
        print_shell_word(stream, victim);
    }
    return text_end(&text);
}

static void add_listing(json_t *entry, const ruling *r)
{
    const listing *l = &r->listed;
    bool passed = r->judged.verdict == VERDICT_PASS;
    json_object_set(entry, "observed", json_object_get(entry, "verdict"));
    json_object_set_new(entry, "verdict", json_string(passed ? "unexpected-pass" : "expected"));
    json_object_set_new(entry, "expectation",
                        json_pack("{s:i, s:s, s:s}", "line", l->number, "kind", kind_names[l->kind],
                                  "reason", l->reason));
    if (passed)
        json_object_set_new(entry, "message",
                            formatted("it passes, but line %d of %s lists it", l->number, l->file));
}

json_t *ruling_to_json(const ruling *r, const options *o)
{
    static const char *const changes[] = {"", "new", "changed", "lost", "fixed", "gained", "flaky"};
    const test_case *t = r->test;
    json_t *entry = json_pack("{s:s, s:s, s:s, s:s, s:s*, s:o*}", "id", t->id, "op", t->operation,
                              "clause", t->clause, "level", level_names[r->level], "group",
                              r->group, "required", true_or_null(r->is_required));
    json_object_update_new(entry, judgement_to_json(&r->judged));
    /* One outcome that is a bare verdict would only say the same again. */
    FOR_EACH_PART (outcome, strchr(r->judged.outcome, ' ') ? r->judged.outcome : NULL, BAR)
        json_array_append_new(member_or(entry, "outcomes", json_array()), json_string(outcome));
    if (has_failed(&r->judged)) {
        json_object_set_new(entry, "elements", json_integer(t->elements));
        json_object_set_new(entry, "rerun", rerun_command(o, t, r->judged.victim));
        if (t->declaration && o->json)
            json_object_set_new(entry, "conditions",
                                row_to_json(&t->declaration->vocabulary, &t->conditions));
    }
    if (r->obstacle)
        json_object_set_new(
            entry, "message",
            equal(r->obstacle, "memory")
                ? json_string("it needs more than --memory allows, or the system gives")
                : formatted("it does not take %s", r->obstacle));
    if (r->listed.kind)
        add_listing(entry, r);
    if (r->change)
        json_object_set_new(entry, "baseline",
                            json_pack("{s:s, s:s*}", "change", changes[r->change], "was", r->was));
    return entry;
}
