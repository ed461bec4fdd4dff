#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/base/progress.h"
#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "harness/check/support.h"
#include "harness/command/claims.h"
#include "harness/command/commands.h"
#include "harness/fuzz/distinct.h"
#include "harness/fuzz/requests.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_FINDINGS = 20,
    DEFAULT_CALLS = 10000,
};

typedef struct {
    campaign campaign;
    call_request *requests;
    json_t *listed; /* {operation of the port's OPERATIONS: whether it was judged} */
    distinct_failure found[MOST_FINDINGS];
    int found_count, reported, core_reported, stalls;
    int64_t passed, refusals, failed, known, unsupported;
} fuzzing;

/* Loses no earlier file. Without --save the new one takes a free name, and with it the old one
 * does. Returns the name for the caller to free, or NULL with errno set. */
static char *make_room_for_failure(const char *wanted)
{
    if (!wanted || access(wanted, F_OK) != 0)
        return claim_free_name(wanted ? wanted : "fuzz-failure.h5");
    char *file = resolve_path(wanted), *aside = has_contents(wanted) ? claim_free_name(file) : NULL;
    bool has_room = aside ? rename(file, aside) == 0 : !has_contents(wanted);
    if (aside && has_room)
        printf("  kept      the earlier %s as %s\n", wanted, aside);
    free(aside);
    free(file);
    return has_room ? format("%s", wanted) : NULL;
}

static void save(const campaign *c, const trial *t)
{
    const options *o = c->gate.options;
    char *path = make_room_for_failure(o->save);
    if (!path) {
        note("cannot write %s: %s", o->save ? o->save : "fuzz-failure.h5", strerror(errno));
        return;
    }
    const char *clause = text_at(t->description, "clause");
    json_t *index =
        json_pack("{s:s, s:i, s:s, s:{s:O}, s:[O]}", "format", CASE_FORMAT, "version", CASE_VERSION,
                  "digest", "", "clauses", clause, json_object_get(c->gate.set->clauses, clause),
                  "cases", t->description);
    int ticket = cleanup_file(has_contents(path) ? NULL : path); /* It is only a claim so far. */
    store_write(path, index, &t->built.patterns);
    cleanup_cancel(ticket);
    json_decref(index);

    printf("  replay    opconform check");
    print_shell_word(stdout, o->operands[0]);
    options_print_port(stdout, o);
    printf(" --golden");
    print_shell_word(stdout, path);
    putchar('\n');
    free(path);
}

/* Drops the requests for functions that the port says it lacks. */
static void fit_requests_to_port(fuzzing *f)
{
    campaign *c = &f->campaign;
    call_request *kept = f->requests;
    for (call_request *r = f->requests; r->vocabulary; r++) {
        const char *listed = listed_operation(c->port, c->gate.set->table, function_of(r));
        if (listed && r->form == OC_FORM_PLAIN)
            json_object_set(f->listed, listed, json_false());
        r->features = json_object_get(port_facts(c->port), "features");
        if (port_find(c->port, function_of(r)) == FUNCTION_PRESENT)
            *kept++ = *r;
    }
    *kept = (call_request){0};
}

/* Only a failure that also happens in a fresh process can be shrunk and replayed. */
static bool fails_alone(campaign *c, const trial *t)
{
    trial again = repeat_trial(c, t);
    bool fails = has_failed(&again.judged) || c->stop_reason;
    release_trial(&again);
    return fails;
}

static distinct_failure *found_before(fuzzing *f, const trial *t)
{
    for (distinct_failure *each = f->found; each < f->found + f->found_count; each++)
        if (distinct_has(each, t))
            return each;
    return NULL;
}

static void report(campaign *c, const distinct_failure *d, int64_t first_elements)
{
    const trial *t = &d->shrunk;
    json_t *pattern = distinct_pattern(d);
    printf("%s: %s\n", verdict_words[t->judged.verdict], text_at(t->description, "id"));
    json_t *entry = judgement_to_json(&t->judged);
    print_finding(stdout, "  ", entry);
    json_decref(entry);
    printf("  shrunk    from %" PRId64 " elements to %" PRId64 "\n", first_elements, t->elements);
    printf("  likely    %s\n", text_of(pattern));
    fflush(stdout);
    save(c, t);
    putchar('\n');
    json_decref(pattern);
}

static bool is_core(const campaign *c, const char *clause)
{
    return equal(text_at(json_object_get(c->gate.set->clauses, clause), "level"), "core");
}

static void count_report(fuzzing *f, const trial *t)
{
    bool all_core = is_core(&f->campaign, text_at(t->description, "clause")) &&
                    level_broken(&f->campaign.gate, &t->judged) == LEVEL_CORE;
    FOR_EACH (clause, json_object_get(t->description, "relies"))
        all_core &= is_core(&f->campaign, text_of(clause));
    f->core_reported += all_core;
    f->reported++;
}

/* May take the trial, and then leaves it empty. */
static void look_into(fuzzing *f, trial *t, int64_t number)
{
    campaign *c = &f->campaign;
    if (!fails_alone(c, t)) {
        /* One may be a stalled machine. */
        if (t->judged.verdict == VERDICT_TIMEOUT && ++f->stalls == 1) {
            f->failed--;
            return;
        }
        printf("call %" PRId64 " fails after the calls before it, but not alone: %s\n  %s\n\n",
               number, t->judged.message, text_at(t->judged.evidence, "call"));
        count_report(f, t);
        return;
    }
    condition_row first_conditions = t->conditions;
    int64_t first_elements = t->elements;
    shrink(c, t);
    distinct_failure *earlier = found_before(f, t);
    if (earlier) {
        distinct_widen(earlier, &first_conditions);
        return;
    }
    f->found[f->found_count] = distinct_create(c, *t);
    *t = (trial){0};
    count_report(f, &f->found[f->found_count].shrunk);
    report(c, &f->found[f->found_count++], first_elements);
}

static void count(fuzzing *f, const trial *t)
{
    bool passed = t->judged.verdict == VERDICT_PASS;
    f->passed += passed;
    f->refusals += passed && equal(text_at(t->built.json, "expect"), "refusal");
    f->failed += has_failed(&t->judged) && !t->is_known;
    f->known += t->is_known;
    f->unsupported += t->judged.verdict == VERDICT_UNSUPPORTED;
    const char *operation = t->request->vocabulary->signature->names[OC_FORM_PLAIN];
    if (json_object_get(f->listed, operation) && (passed || has_failed(&t->judged)))
        json_object_set(f->listed, operation, json_true());
}

static void make_calls(fuzzing *f)
{
    campaign *c = &f->campaign;
    const options *o = c->gate.options;
    uint64_t state = (uint64_t)o->seed;
    int most_reports = o->expect_count ? MOST_FINDINGS : 1;
    int64_t calls = o->cases ? o->cases : o->seconds > 0 ? 0 : DEFAULT_CALLS; /* 0 is no limit. */
    double deadline = o->seconds > 0 ? now() + o->seconds : INFINITY;
    const call_request *next = f->requests;
    progress shown;
    progress_start(&shown, (size_t)calls, "calls");
    for (int64_t made = 0; next->vocabulary && (!calls || made < calls) && now() < deadline &&
                           f->reported < most_reports && !c->stop_reason;
         made++) {
        trial t = {.request = next, .choices.state = state};
        next = next[1].vocabulary ? next + 1 : f->requests;
        run_trial(c, &t);
        state = t.choices.state;
        count(f, &t);
        shown.done = (size_t)made + 1;
        if (has_failed(&t.judged) && !t.is_known && !found_before(f, &t)) {
            progress_stop(&shown);
            look_into(f, &t, made + 1);
            progress_start(&shown, (size_t)calls, "calls");
        }
        release_trial(&t);
    }
    progress_stop(&shown);
}

static void print_counts(const fuzzing *f)
{
    const campaign *c = &f->campaign;
    const options *o = c->gate.options;
    printf("%s, seed %" PRId64 ": %" PRId64 " calls pass (%" PRId64 " of them refusals), %" PRId64
           " fail, %" PRId64 " are unsupported",
           o->operands[0], o->seed, f->passed, f->refusals, f->failed, f->unsupported);
    if (o->expect_count)
        printf(", %" PRId64 " deviate as expected; %d finding%s%s", f->known, f->reported,
               plural((size_t)f->reported),
               f->reported == MOST_FINDINGS ? ", at which it stops" : "");
    putchar('\n');
    json_t *run = json_pack("{s:s, s:o*}", "port_version", text_at(port_facts(c->port), "message"),
                            "expect", expectations_describe(c->gate.expectations));
    print_other_version(stdout, run);
    json_decref(run);
    fflush(stdout);
}

/* Whether the port lists an operation of which it judges nothing. A short run may have missed one
 * by chance, so the golden cases are asked. */
static bool report_unjudged(fuzzing *f)
{
    campaign *c = &f->campaign;
    support s = {.gate = &c->gate, .port = c->port, .memory = &c->memory};
    bool any = false;
    const char *operation;
    json_t *is_judged;
    json_object_foreach (f->listed, operation, is_judged) {
        if (json_is_true(is_judged) || supports_some_of(&s, operation))
            continue;
        note("OPERATIONS lists %s, but no call of it can be judged", operation);
        any = true;
    }
    return any;
}

static int conclude(fuzzing *f)
{
    const campaign *c = &f->campaign;
    print_counts(f);
    if (c->stop_reason)
        note("the run is partial: %s",
             interruption() ? "the command was interrupted" : text_of(c->stop_reason));
    bool has_unjudged = !c->stop_reason && report_unjudged(f);
    int status = c->stop_reason                                          ? EXIT_UNUSABLE
                 : f->failed || has_unjudged || f->passed == f->refusals ? EXIT_FAILED
                                                                         : EXIT_SUCCESS;
    printf("%s: %d core finding%s", status == EXIT_SUCCESS ? "PASS" : "FAIL", f->core_reported,
           plural((size_t)f->core_reported));
    if (f->reported > f->core_reported)
        printf(" and %d above that level", f->reported - f->core_reported);
    printf(" in %" PRId64 " judged random calls", f->passed + f->failed + f->known);
    if (f->stalls)
        printf("; %d timeout%s did not come back", f->stalls, plural((size_t)f->stalls));
    printf(". Next: %s.\n",
           c->stop_reason ? "run it again, since this run is partial"
           : f->failed    ? "fix what is shown above, or go past it with --expect FILE"
           : has_unjudged ? "define what OPERATIONS lists, or take it off the list"
           : status == EXIT_SUCCESS
               ? "try another --seed, or more --cases"
               : "select operations that the port has, since no valid call passed");
    return status;
}

int command_fuzz(const options *o, const operation_table *table)
{
    fuzzing *f = allocate(1, sizeof *f);
    campaign *c = &f->campaign;
    c->gate = gate_open(o, table);
    f->requests = select_requests(&o->select, c->gate.set);
    f->listed = json_object();
    port_settings plain = {.options = json_object(), .timeout = 600};
    arena_open(&c->memory);
    c->port = port_open(o->operands[0], &o->port, &c->memory, NULL);
    refuse_wrong_claims(&c->port, 1, o, table);
    c->reference = port_open("reference", &plain, &c->memory, NULL);
    json_t *unlisted = unlisted_functions(c->port, table);
    print_unlisted(stdout, o->operands[0], unlisted);
    json_decref(unlisted);
    fit_requests_to_port(f);
    interruptions_defer();
    make_calls(f);
    int status = conclude(f);

    while (f->found_count > 0)
        release_trial(&f->found[--f->found_count].shrunk);
    port_close(c->port);
    port_close(c->reference);
    arena_close(&c->memory);
    gate_close(&c->gate);
    json_decref(plain.options);
    json_decref(c->stop_reason);
    json_decref(f->listed);
    free(f->requests);
    free(f);
    return status;
}
