/* Makes the example of each finding small. The generator proposes calls, in golden/fuzz/cut.py. */
#include "harness/base/cleanup.h"
#include "harness/cases/catalogue.h"
#include "harness/check/deviations.h"
#include "harness/check/run.h"
#include "harness/judge/judge.h"
#include "harness/ports/reproducer.h"

enum {
    FEW_ELEMENTS = 4,
    MOST_ELEMENTS = 1 << 22,
};

/* It may take so many seconds, and this share of the run's own. */
static const double spare_seconds = 3, spare_share = 0.2;

typedef struct {
    const check_run *run;
    port *port, *reference;
    arena *memory;
    generator *generator;
    double deadline;
} shrinking;

static judgement judge_on(port *p, arena *memory, const test_call *c)
{
    json_auto_t *reply =
        arena_try_lay(memory, c) ? port_run(p, "", 0, c) : json_pack("{s:s}", "status", "no-room");
    judgement j = judge_call(c, reply, memory);
    if (is_fatal(&j) || j.cause == CAUSE_STRAY)
        port_refresh(p);
    return j;
}

/* Its entry, if the port fails on the call as it did on the case. Else NULL. */
static json_t *failure_like(const shrinking *s, const json_t *entry, const test_call *c)
{
    judgement j = judge_on(s->port, s->memory, c);
    json_t *own = judgement_to_json(&j);
    judgement_release(&j);
    const json_t *raised = json_object_get(own, "exception"),
                 *earlier = json_object_get(entry, "exception");
    if (equal(text_at(own, "symptom"), text_at(entry, "symptom")) &&
        equal(text_at(own, "breaks"), text_at(entry, "breaks")) &&
        equal(text_at(raised, "type"), text_at(earlier, "type")))
        return own;
    json_decref(own);
    return NULL;
}

static bool is_valid(const shrinking *s, const test_call *c)
{
    judgement j =
        s->reference ? judge_on(s->reference, s->memory, c) : (judgement){.verdict = VERDICT_PASS};
    bool passes = j.verdict == VERDICT_PASS;
    judgement_release(&j);
    return passes;
}

/* The last call that the generator proposes and that fails alike. Its json is NULL if none does. */
static packet smallest_call(const shrinking *s, const test_case *t, const json_t *entry,
                            json_t *call)
{
    json_t *relies = t->relies ? json_deep_copy(t->relies) : json_array();
    json_array_append_new(relies, json_string(t->clause));
    packet best = {0}, m = generator_ask(s->generator, "cut",
                                         json_pack("{s:s, s:O, s:o}", "op", t->operation, "call",
                                                   call, "relies", relies),
                                         NULL);
    while (json_object_get(m.json, "call")) {
        test_call c;
        bool is_sound = call_parse(&c, t->operation, json_object_get(m.json, "call"), &m.patterns,
                                   &(problem){""});
        json_auto_t *failure = is_sound && is_valid(s, &c) ? failure_like(s, entry, &c) : NULL;
        packet_release(failure ? &best : &m);
        best = failure ? m : best;
        m = generator_answer(s->generator,
                             json_pack("{s:b, s:b}", "fails", failure != NULL, "stopped",
                                       now() > s->deadline || interruption()));
    }
    packet_release(&m);
    return best;
}

static bool can_shrink(const shrinking *s, const test_case *t, const json_t *entry)
{
    bool is_known = s->reference ? t->declaration == declaration_of(s->run->gate->set->declarations,
                                                                    t->operation) &&
                                       is_golden_function(t->operation)
                                 : t->declaration != NULL;
    return is_known && (!t->has_twin || flag_at(entry, "twin")) && t->elements > FEW_ELEMENTS &&
           t->elements <= MOST_ELEMENTS && t->footprint == t->footprint_with_holes &&
           !flag_at(entry, "intermittent") && !json_object_get(entry, "victim") &&
           !equal(observed_verdict(entry), "timeout") && !has_cause(entry, "port");
}

/* The small call counts only if it also fails as the first of a process. */
static void shrink_example(shrinking *s, const json_t *group)
{
    const options *o = s->run->gate->options;
    json_t *entry = best_example(group);
    const test_case *t = case_with_id(s->run->gate->set, text_at(entry, "id"));
    if (now() > s->deadline || interruption() || !can_shrink(s, t, entry))
        return;
    if (!s->generator)
        s->generator = generator_start_optional(options_operations(o, 1));
    if (!s->generator) {
        s->deadline = 0;
        return;
    }
    json_auto_t *calls = calls_to_make(t, entry);
    packet best = smallest_call(s, t, entry, json_array_get(calls, json_array_size(calls) - 1));
    if (best.json) {
        test_call c;
        packet_get_call(&best, t->operation, json_object_get(best.json, "call"), &c);
        port_refresh(s->port);
        json_auto_t *failure = failure_like(s, entry, &c);
        bool is_new =
            json_array_size(calls) > 1 || !equal(text_at(failure, "call"), text_at(entry, "call"));
        if (is_new && json_object_set(entry, "shrunk", failure) == 0)
            json_object_set_new(s->run->shrunk, t->id, json_pack("[o]", whole_call(&c)));
    }
    packet_release(&best);
}

void shrink_examples(const check_run *run, port *p, arena *memory)
{
    const options *o = run->gate->options;
    if (!port_is_live(p) || run->has_lost_port)
        return;
    port_settings plain = {.options = json_object(), .timeout = 600};
    shrinking s = {
        .run = run,
        .port = p,
        .memory = memory,
        .reference = o->port.operations ? NULL : port_create("reference", &plain, memory),
        .deadline = now() + spare_seconds + spare_share * number_at(run->document, "seconds")};
    json_auto_t *groups = findings_of(run->document), *known = known_deviations_of(run->document);
    json_array_extend(groups, o->json ? known : NULL); /* Only a report shows those. */
    FOR_EACH (group, groups)
        shrink_example(&s, group);
    if (s.generator)
        generator_stop(s.generator);
    if (s.reference)
        port_close(s.reference);
    json_decref(plain.options);
}
