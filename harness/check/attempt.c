#include "harness/check/attempt.h"

#include "harness/judge/errors.h"
#include "harness/judge/judge.h"

#include <stdlib.h>

static void say_which_call(judgement *j, const test_case *t, const test_call *c, size_t position)
{
    size_t count = t->call_count;
    j->call_number = count > 1 ? (int)position + 1 : 0;
    j->is_in_twin = position + 1 < count && t->has_twin;
    if (j->is_in_twin)
        set_message(j, "in the valid twin of the %s call, %s", t->has_bad_call ? "bad" : "last",
                    j->message);
    else if (count > 1 && c->expect == EXPECT_RESULT && !t->has_twin)
        set_message(j, "in call %zu of %zu, %s", position + 1, count, j->message);
}

static judgement attempt_call(port *p, arena *memory, const test_case *t, const json_t *calls,
                              size_t position)
{
    test_call c;
    case_get_call(t, calls, position, &c);
    json_auto_t *reply = port_absence(p, c.operation);
    if (!reply)
        reply = arena_try_lay(memory, &c) ? port_run(p, t->id, position, &c)
                                          : json_pack("{s:s}", "status", "no-room");
    /* Judging wipes the results. */
    bool has_results = position == 0 && equal(text_at(reply, "status"), "ok");
    json_auto_t *errors = has_results ? measure_errors(t, &c, memory) : NULL;
    judgement j = judge_call(&c, reply, memory);
    if (j.verdict == VERDICT_PASS || j.cause == CAUSE_VALUE)
        j.errors = json_incref(errors);
    j.was_let_through = (c.expect == EXPECT_REFUSAL || c.expect == EXPECT_HARMLESS) &&
                        equal(text_at(reply, "status"), "ok");
    if (c.expect == EXPECT_RESULT && !j.breaks &&
        (j.cause == CAUSE_REFUSED || j.cause == CAUSE_DEVICE))
        j.breaks = clause_of_refusal(p, memory, t, &c);
    if (has_failed(&j))
        say_which_call(&j, t, &c, position);
    return j;
}

judgement attempt_case(port *p, arena *memory, const test_case *t)
{
    case_hold(t);
    json_auto_t *calls = case_calls(t);
    judgement gravest = {.verdict = VERDICT_PASS};
    bool was_let_through = false, goes_on = true;
    margin margins[BOUND_COUNT] = {{0}};
    symptoms all = {0};
    json_t *errors = NULL;
    text_builder text;
    FILE *words = text_begin(&text);
    for (size_t i = 0; goes_on && i < t->call_count; i++) {
        judgement j = attempt_call(p, memory, t, calls, i);
        if (was_completed(&j))
            fprintf(words, "%s%s", i ? "," : "fail ", j.outcome);
        for (int bound = 0; bound < BOUND_COUNT; bound++)
            margin_add(&margins[bound], j.margins[bound]);
        symptoms_add(&all, symptoms_of(&j));
        was_let_through |= j.was_let_through;
        goes_on = !is_fatal(&j);
        bool wins = gravest.verdict == VERDICT_PASS || is_graver(&j, &gravest);
        errors = errors ? errors : json_incref(j.errors);
        judgement_release(wins ? &gravest : &j);
        gravest = wins ? j : gravest;
        /* A wrong result might be waived, but a crash behind it is not. */
        goes_on &= gravest.verdict == VERDICT_PASS || gravest.verdict == VERDICT_FAIL;
    }
    json_auto_t *failure = text_end(&text);
    free(gravest.outcome);
    gravest.outcome = format(
        "%s", gravest.verdict == VERDICT_FAIL ? text_of(failure) : verdict_words[gravest.verdict]);
    gravest.was_let_through = was_let_through;
    gravest.symptoms = all;
    json_decref(gravest.errors);
    gravest.errors = errors;
    memcpy(gravest.margins, margins, sizeof margins);
    case_let_go(t);
    return gravest;
}
