#include "harness/check/runner.h"

#include "harness/base/progress.h"
#include "harness/judge/judge.h"

enum {
    SOLITARY_ATTEMPTS = 5, /* How often a case that failed after others is tried alone. */
    REVERSE_BATCH = 64,
};

typedef struct {
    port *port;
    arena *memory;
    const test_case *const *cases;
    json_t *findings;
} runner;

static int gravity(const json_t *finding)
{
    static const char *const rising[] = {"pass",  "unsupported", "missing", "fail",
                                         "stray", "timeout",     "crash",   NULL};
    return find_name(rising, has_cause(finding, "stray") ? "stray" : text_at(finding, "verdict"));
}

static const char *last_expectation(const test_case *t)
{
    return text_at(json_array_get(json_object_get(t->json, "calls"), case_call_count(t) - 1),
                   "expect");
}

static bool has_bad_call(const test_case *t)
{
    return equal(last_expectation(t), "refusal") || equal(last_expectation(t), "harmless");
}

static void say_which_call(json_t *finding, const test_case *t, size_t position)
{
    size_t count = case_call_count(t);
    const char *message = text_at(finding, "message");
    if (position + 1 < count && has_bad_call(t))
        json_object_set_new(finding, "message",
                            formatted("in the valid twin of the bad call, %s", message));
    else if (count > 1 && equal(last_expectation(t), "result"))
        json_object_set_new(finding, "message",
                            formatted("in call %zu of %zu, %s", position + 1, count, message));
}

json_t *run_case(port *p, arena *memory, const test_case *t)
{
    json_t *gravest = NULL;
    /* Goes on after a wrong result, which might be waived, because a crash behind it is not. */
    for (size_t i = 0; i < case_call_count(t); i++) {
        test_call c;
        case_get_call(t, i, &c);
        arena_lay(memory, &c);
        json_t *outcome = port_run(p, t->id, i, &c);
        json_t *finding = judge_call(&c, outcome, memory);
        json_decref(outcome);
        if (is_failure(finding))
            say_which_call(finding, t, i);
        if (!gravest || has_verdict(gravest, "pass") || gravity(finding) > gravity(gravest)) {
            json_decref(gravest);
            gravest = finding;
        } else {
            json_decref(finding);
        }
        if (!has_verdict(gravest, "pass") && !has_verdict(gravest, "fail"))
            break;
    }
    return gravest;
}

/* Whether case `last` fails in a fresh process that runs the cases from `first` on. */
static bool fails_after(const runner *r, size_t first, size_t last)
{
    port_refresh(r->port);
    bool failed = false;
    for (size_t i = first; i <= last; i++) {
        json_t *finding = run_case(r->port, r->memory, r->cases[i]);
        failed = is_failure(finding);
        json_decref(finding);
    }
    return failed;
}

/* Finds the latest case from which the run must start for `victim` to fail, and fails that one. */
static bool blame_an_earlier_case(const runner *r, size_t first, size_t victim, json_t *symptom)
{
    if (!fails_after(r, first, victim))
        return false;
    for (size_t innocent = victim; innocent - first > 1;) {
        size_t middle = first + (innocent - first) / 2;
        *(fails_after(r, middle, victim) ? &first : &innocent) = middle;
    }
    json_array_set_new(r->findings, first,
                       json_pack("{s:s, s:s, s:o, s:s}", "verdict", "fail", "cause", "state",
                                 "message",
                                 formatted("it spoils a later case, which passes alone: %s: %s",
                                           r->cases[victim]->id, text_at(symptom, "message")),
                                 "victim", r->cases[victim]->id));
    return true;
}

/* The case at `position` failed in a process that had run those from `first` on. */
static json_t *confirm(const runner *r, size_t first, size_t position, json_t *symptom)
{
    json_t *finding = NULL;
    for (int attempt = 0; attempt < SOLITARY_ATTEMPTS && !is_failure(finding); attempt++) {
        json_decref(finding);
        port_refresh(r->port);
        finding = run_case(r->port, r->memory, r->cases[position]);
        if (is_failure(finding) && attempt > 0)
            json_object_set_new(finding, "message",
                                formatted("on some runs only, %s", text_at(finding, "message")));
    }
    if (!is_failure(finding) && !blame_an_earlier_case(r, first, position, symptom))
        json_object_set(finding, "unconfirmed", symptom);
    json_decref(symptom);
    return finding;
}

/* A bad call that was let through may have damaged memory that we cannot see. */
static bool may_have_done_damage(const test_case *t, const json_t *finding)
{
    if (equal(last_expectation(t), "harmless") && !json_object_get(finding, "exception"))
        return !has_verdict(finding, "unsupported");
    return is_failure(finding) && (!has_verdict(finding, "fail") || has_cause(finding, "stray") ||
                                   has_cause(finding, "memory") || has_cause(finding, "accepted"));
}

/* Confirms each failure in a process of its own. */
static void run_one_by_one(const runner *r, size_t count)
{
    size_t first = 0, failures = 0; /* The process has run the cases from `first` on. */
    for (size_t i = 0; i < count; i++) {
        progress_show(i, count, failures);
        json_t *finding = run_case(r->port, r->memory, r->cases[i]);
        bool failed = is_failure(finding);
        if (failed && i > first && port_is_live(r->port))
            finding = confirm(r, first, i, finding);
        json_array_append_new(r->findings, finding);
        failures += is_failure(finding);
        if (failed || may_have_done_damage(r->cases[i], finding)) {
            port_refresh(r->port);
            first = i + 1;
        }
    }
}

/* A fresh process empties a framework's caches, so one in which a bad call was let through goes on
 * serving the bad calls that follow, until one of them goes wrong in some other way. */
static json_t *run_sparing_the_process(const runner *r, size_t position, bool *suspect)
{
    const test_case *t = r->cases[position];
    json_t *finding = *suspect && has_bad_call(t) ? run_case(r->port, r->memory, t) : NULL;
    if (!finding || (is_failure(finding) && !has_cause(finding, "accepted"))) {
        json_decref(finding);
        if (*suspect)
            port_refresh(r->port);
        *suspect = false;
        finding = run_case(r->port, r->memory, t);
    }
    *suspect |= may_have_done_damage(t, finding);
    return finding;
}

/* Repeats the failures in reverse order, where none follows any case that it followed before.
 * False if one then passes. */
static bool confirm_in_reverse(const runner *r, size_t count)
{
    bool agrees = true, suspect = false;
    for (size_t i = count, repeated = 0; agrees && i-- > 0;) {
        const json_t *earlier = json_array_get(r->findings, i);
        if (!is_failure(earlier))
            continue;
        if (repeated++ % REVERSE_BATCH == 0) {
            port_refresh(r->port);
            suspect = false;
        }
        json_t *again = run_sparing_the_process(r, i, &suspect);
        agrees = is_failure(again);
        /* A write out of bounds may crash one time and not the next. */
        if (gravity(again) > gravity(earlier))
            json_array_set(r->findings, i, again);
        json_decref(again);
    }
    return agrees;
}

static bool run_in_bulk(const runner *r, size_t count)
{
    bool suspect = false;
    for (size_t i = 0, failures = 0; i < count; i++) {
        progress_show(i, count, failures);
        json_t *finding = run_sparing_the_process(r, i, &suspect);
        json_array_append_new(r->findings, finding);
        failures += is_failure(finding);
    }
    return confirm_in_reverse(r, count);
}

json_t *run_cases(port *p, arena *memory, const test_case *const cases[], size_t count)
{
    const runner r = {p, memory, cases, json_array()};
    bool in_bulk = flag_at(port_facts(p), "framework");
    if (in_bulk && !run_in_bulk(&r, count)) {
        in_bulk = false;
        json_array_clear(r.findings);
        port_refresh(p);
    }
    if (!in_bulk)
        run_one_by_one(&r, count);
    progress_clear();
    return r.findings;
}
