#include "harness/check/attempt.h"

#include "harness/check/wrapping.h"
#include "harness/judge/judge.h"

static int severity(const json_t *finding)
{
    static const char *const rising[] = {"pass",    "unsupported", "no-room", "missing",
                                         "breaks",  "fail",        "stray",   "device",
                                         "timeout", "crash",       "stopped", NULL};
    if (json_object_get(finding, "breaks"))
        return find_name(rising, "breaks");
    return (int)larger(find_name(rising, text_at(finding, "verdict")),
                       find_name(rising, text_at(finding, "cause")));
}

bool is_graver(const json_t *a, const json_t *b)
{
    return severity(a) > severity(b);
}

const char *outcome_of(const json_t *finding)
{
    return text_of(json_array_get(json_object_get(finding, "outcomes"), 0));
}

bool was_completed(const json_t *finding)
{
    return !has_verdict(finding, "stopped") && !has_verdict(finding, "no-room");
}

bool is_fatal(const json_t *finding)
{
    return has_verdict(finding, "crash") || has_verdict(finding, "timeout") ||
           has_cause(finding, "device") || flag_at(finding, "overrun");
}

bool was_let_through(const json_t *finding)
{
    return flag_at(finding, "let_through");
}

static void say_which_call(json_t *finding, const test_case *t, const test_call *c, size_t position)
{
    size_t count = t->call_count;
    const char *message = text_at(finding, "message");
    if (count > 1)
        json_object_set_new(finding, "call_number", json_integer((json_int_t)position + 1));
    if (position + 1 < count && t->has_twin)
        json_object_update_new(finding,
                               json_pack("{s:o, s:b}", "message",
                                         formatted("in the valid twin of the %s call, %s",
                                                   t->has_bad_call ? "bad" : "last", message),
                                         "twin", true));
    else if (count > 1 && c->expect == EXPECT_RESULT && !t->has_twin)
        json_object_set_new(finding, "message",
                            formatted("in call %zu of %zu, %s", position + 1, count, message));
}

static json_t *attempt_call(port *p, arena *memory, const test_case *t, const json_t *calls,
                            size_t position, bool *let_through)
{
    test_call c;
    case_get_call(t, calls, position, &c);
    json_t *reply = arena_try_lay(memory, &c) ? port_run(p, t->id, position, &c)
                                              : json_pack("{s:s}", "status", "no-room");
    json_t *finding = judge_call(&c, reply, memory);
    *let_through |= (c.expect == EXPECT_REFUSAL || c.expect == EXPECT_HARMLESS) &&
                    equal(text_at(reply, "status"), "ok");
    json_decref(reply);
    if (c.expect == EXPECT_RESULT && !json_object_get(finding, "breaks") &&
        (has_cause(finding, "refused") || has_cause(finding, "device")))
        json_object_set_new(finding, "breaks", json_string(clause_of_refusal(p, memory, t, &c)));
    if (is_failure(finding))
        say_which_call(finding, t, &c, position);
    return finding;
}

json_t *attempt_case(port *p, arena *memory, const test_case *t)
{
    json_t *gravest = NULL, *words = json_array(), *calls = case_calls(t);
    bool let_through = false;
    /* Goes on after a wrong result, which might be waived, because a crash behind it is not. */
    for (size_t i = 0; i < t->call_count; i++) {
        json_t *finding = attempt_call(p, memory, t, calls, i, &let_through);
        if (was_completed(finding))
            json_array_append(words, json_object_get(finding, "outcome"));
        bool wins = !gravest || has_verdict(gravest, "pass") || is_graver(finding, gravest);
        bool ends_process = is_fatal(finding);
        json_decref(wins ? gravest : finding);
        gravest = wins ? finding : gravest;
        if (ends_process || !(has_verdict(gravest, "pass") || has_verdict(gravest, "fail")))
            break;
    }
    json_t *all_words = joined(words, ",");
    json_object_del(gravest, "outcome");
    json_object_set_new(gravest, "outcomes",
                        json_pack("[o]", has_verdict(gravest, "fail")
                                             ? formatted("fail %s", text_of(all_words))
                                             : json_string(text_at(gravest, "verdict"))));
    if (let_through)
        json_object_set(gravest, "let_through", json_true());
    json_decref(calls);
    json_decref(all_words);
    json_decref(words);
    return gravest;
}
