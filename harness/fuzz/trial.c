#include "harness/fuzz/trial.h"

#include "harness/check/attempt.h"
#include "harness/ports/oracle.h"

#include <inttypes.h>
#include <stdlib.h>

void prepare_trial(campaign *c, trial *t)
{
    json_t *json = json_object_get(t->drawn.json, "case");
    if (!json)
        return;
    const options *o = c->gate.options;
    const char *function = text_at(json, "op");
    json_t *call = json_array_get(json_object_get(json, "calls"), 0);
    if (!oracle_fill_in(c->reference, &c->memory, &t->drawn, function, call, &(double){0})) {
        json_object_set_new(call, "expect", json_string("refusal"));
        FOR_EACH (each, json_object_get(call, "outputs"))
            if (o->select.level == LEVEL_STRICT)
                json_object_set_new(each, "rule", json_string("unchanged"));
    }
    json_object_set_new(json, "id", formatted("%s/fuzz/seed-%" PRId64, function, o->seed));
    problem p;
    if (!case_parse(&t->parsed, json, &t->drawn.patterns,
                    declaration_of(c->gate.set->declarations, function), &p))
        die("a generated case of %s is malformed: %s", function, p.text);
}

void release_trial(trial *t)
{
    packet_release(&t->drawn);
    judgement_release(&t->judged);
}

/* The expectations see it under an id like a golden case's, so that their globs can list it. */
static bool is_known(const campaign *c, test_case parsed, const judgement *j)
{
    AUTO_FREE char *id =
        format("%s/%s/%s/fuzz", parsed.operation, strchr(parsed.clause, '.') + 1,
               value_of(&parsed.declaration->vocabulary, &parsed.conditions, "dtype"));
    parsed.id = id;
    return expectations_covering(c->gate.expectations, &parsed, j).kind;
}

void judge_trial(campaign *c, trial *t)
{
    const selection *select = &c->gate.options->select;
    if (!t->parsed.id || c->stop_reason || selection_excludes_clause_of(select, &t->parsed))
        return;
    judgement *j = &t->judged;
    *j = attempt_case(c->port, &c->memory, &t->parsed);
    if (j->verdict == VERDICT_STOPPED)
        c->stop_reason = format("%s", j->message);
    t->is_known = has_failed(j) && is_known(c, t->parsed, j);
    /* A known failure costs a process only if it may have done damage. */
    if (has_failed(j) &&
        (!t->is_known || j->was_let_through || causes_in(j->outcome) & UNSAFE_CAUSES))
        port_refresh(c->port);
    if (level_broken(&c->gate, j) > select->level) {
        judgement_release(j);
        j->verdict = VERDICT_PASS;
        t->is_known = false;
    }
}

/* Two calls fail alike if their "failure" is equal. */
static json_t *answer_to(const campaign *c, const trial *t)
{
    const judgement *j = &t->judged;
    json_t *answer =
        json_pack("{s:b, s:b, s:b}", "fails", has_failed(j), "passes",
                  j->verdict != VERDICT_NONE && !has_failed(j), "stopped", c->stop_reason != NULL);
    if (has_failed(j) && !t->is_known)
        json_object_update_new(
            answer, json_pack("{s:[i, i, s?], s:o, s:i}", "failure", j->verdict, j->cause,
                              is_only_less_accurate(j) ? NULL : j->breaks, "shown",
                              judgement_to_json(j), "level", level_broken(&c->gate, j)));
    return answer;
}

packet explain_failure(campaign *c, const trial *t)
{
    packet m =
        generator_ask(c->generator, "explain", json_pack("{s:o}", "answer", answer_to(c, t)), NULL);
    while (!json_object_get(m.json, "found")) {
        trial other = {.drawn = m};
        prepare_trial(c, &other);
        judge_trial(c, &other);
        m = generator_answer(c->generator, answer_to(c, &other));
        release_trial(&other);
    }
    return m;
}
