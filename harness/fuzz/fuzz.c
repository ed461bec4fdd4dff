#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/base/progress.h"
#include "harness/base/text.h"
#include "harness/check/attempt.h"
#include "harness/check/problems.h"
#include "harness/check/support.h"
#include "harness/command/claims.h"
#include "harness/command/commands.h"
#include "harness/fuzz/requests.h"
#include "harness/fuzz/trial.h"
#include "harness/judge/explain.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_FINDINGS = 20,
    REMEMBERED = 64,
    DEFAULT_CALLS = 10000,
};

typedef struct {
    campaign campaign;
    json_t *listed;            /* {operation of the port's OPERATIONS: whether it was judged} */
    trial earlier[REMEMBERED]; /* The last calls, each at its number modulo that. */
    int reported, core_reported, stalls;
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
    const test_case *own = &t->parsed;
    json_t *index = json_pack("{s:s, s:i, s:s, s:{s:O}, s:{s:O}, s:[O]}", "format", CASE_FORMAT,
                              "version", CASE_VERSION, "digest", "", "clauses", own->clause,
                              json_object_get(c->gate.set->clauses, own->clause), "operations",
                              own->declaration->name, own->declaration->json, "cases", own->json);
    int ticket = cleanup_file(has_contents(path) ? NULL : path); /* It is only a claim so far. */
    store_write(path, index, &t->drawn.patterns);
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

/* Tells the generator which calls to make. False if the port says that it lacks every function. */
static bool start_generator(fuzzing *f, json_t *selected)
{
    campaign *c = &f->campaign;
    const options *o = c->gate.options;
    json_auto_t *present = json_object();
    const char *function;
    json_t *dtypes;
    json_object_foreach (selected, function, dtypes) {
        const char *listed = listed_operation(c->port, c->gate.set->declarations, function);
        if (listed && equal(listed, function))
            json_object_set(f->listed, listed, json_false());
        if (port_find(c->port, function) == FUNCTION_PRESENT)
            json_object_set(present, function, dtypes);
    }
    json_t *arguments = json_pack(
        "{s:I, s:s, s:O, s:O}", "seed", (json_int_t)o->seed, "level", level_names[o->select.level],
        "features", json_object_get(port_facts(c->port), "features"), "dtypes", present);
    packet done = generator_ask(c->generator, "fuzz", arguments, NULL);
    packet_release(&done);
    return json_object_size(present) > 0;
}

static bool is_core(const campaign *c, const char *clause)
{
    return equal(text_at(json_object_get(c->gate.set->clauses, clause), "level"), "core");
}

static void count_report(fuzzing *f, const test_case *t, int64_t level_of_failure)
{
    bool all_core = is_core(&f->campaign, t->clause) && level_of_failure == LEVEL_CORE;
    FOR_EACH (clause, t->relies)
        all_core &= is_core(&f->campaign, text_of(clause));
    f->core_reported += all_core;
    f->reported++;
}

static void report(fuzzing *f, const trial *shrunk, int64_t first_elements)
{
    const json_t *answer = json_object_get(shrunk->drawn.json, "answer");
    const json_t *shown = json_object_get(answer, "shown");
    count_report(f, &shrunk->parsed, integer_at(answer, "level"));
    printf("%s: %s\n", text_at(shown, "verdict"), shrunk->parsed.id);
    print_entry(stdout, "  ", shown);
    printf("  shrunk    from %" PRId64 " elements to %" PRId64 "\n", first_elements,
           shrunk->parsed.elements);
    printf("  likely    %s\n", text_at(shrunk->drawn.json, "likely"));
    fflush(stdout);
    save(&f->campaign, shrunk);
    putchar('\n');
}

static bool fails_after(fuzzing *f, const trial *t, int64_t first, int64_t last)
{
    campaign *c = &f->campaign;
    port_refresh(c->port);
    judgement j = {0};
    for (int64_t number = first; number <= last + 1; number++) {
        const test_case *own = number > last ? &t->parsed : &f->earlier[number % REMEMBERED].parsed;
        judgement_release(&j);
        if (own->id)
            j = attempt_case(c->port, &c->memory, own);
    }
    bool fails = has_failed(&j);
    judgement_release(&j);
    port_refresh(c->port);
    return fails;
}

/* The latest calls that bring the failure about, or one of them alone. */
static void print_earlier_calls(fuzzing *f, const trial *t, int64_t number)
{
    int64_t last = number - 1, oldest = larger(1, number - REMEMBERED), first = oldest;
    if (!fails_after(f, t, oldest, last)) {
        printf("  The last %" PRId64 " calls do not bring it about.\n", number - oldest);
        return;
    }
    for (int64_t too_late = number; too_late - first > 1;) {
        int64_t middle = (first + too_late) / 2;
        *(fails_after(f, t, middle, last) ? &first : &too_late) = middle;
    }
    bool is_alone = fails_after(f, t, first, first);
    const test_case *own = &f->earlier[first % REMEMBERED].parsed;
    json_auto_t *calls = own->id ? case_calls(own) : NULL;
    test_call c;
    if (calls)
        case_get_call(own, calls, 0, &c);
    json_auto_t *text = calls ? explain_call(&c) : NULL;
    printf("  It needs call %" PRId64 "%s: %s\n", first, is_alone ? "" : " and those after it",
           text_of(text));
}

/* Only a failure that also happens in a fresh process can be shrunk and replayed. */
static void look_into(fuzzing *f, const trial *t, int64_t number)
{
    campaign *c = &f->campaign;
    trial shrunk = {.drawn = explain_failure(c, t)};
    prepare_trial(c, &shrunk);
    if (shrunk.parsed.id) {
        report(f, &shrunk, t->parsed.elements);
    } else if (equal(text_at(shrunk.drawn.json, "found"), "old")) {
        /* It has been reported. */
    } else if (t->judged.verdict == VERDICT_TIMEOUT && ++f->stalls == 1) {
        f->failed--; /* One may be a stalled machine. */
    } else {
        printf("call %" PRId64 " fails after the calls before it, but not alone: %s\n  %s\n",
               number, t->judged.message, text_at(t->judged.evidence, "call"));
        print_earlier_calls(f, t, number);
        putchar('\n');
        count_report(f, &t->parsed, level_broken(&c->gate, &t->judged));
    }
    release_trial(&shrunk);
}

static void count(fuzzing *f, const trial *t)
{
    bool passed = t->judged.verdict == VERDICT_PASS, failed = has_failed(&t->judged);
    f->passed += passed;
    f->refusals += passed && t->parsed.has_bad_call;
    f->failed += failed && !t->is_known;
    f->known += t->is_known;
    f->unsupported += t->judged.verdict == VERDICT_UNSUPPORTED;
    if ((passed || failed) && json_object_get(f->listed, t->parsed.declaration->name))
        json_object_set(f->listed, t->parsed.declaration->name, json_true());
}

static void make_calls(fuzzing *f)
{
    campaign *c = &f->campaign;
    const options *o = c->gate.options;
    int most_reports = o->expect_count ? MOST_FINDINGS : 1;
    int64_t calls = o->cases ? o->cases : o->seconds > 0 ? 0 : DEFAULT_CALLS; /* 0 is no limit. */
    double deadline = o->seconds > 0 ? now() + o->seconds : INFINITY;
    progress shown;
    progress_start(&shown, (size_t)calls, "calls");
    for (int64_t made = 0; (!calls || made < calls) && now() < deadline &&
                           f->reported < most_reports && !c->stop_reason;
         made++) {
        trial t = {.drawn = generator_ask(c->generator, "draw", json_object(), NULL)};
        prepare_trial(c, &t);
        judge_trial(c, &t);
        count(f, &t);
        shown.done = (size_t)made + 1;
        if (has_failed(&t.judged) && !t.is_known) {
            progress_stop(&shown);
            look_into(f, &t, made + 1);
            progress_start(&shown, (size_t)calls, "calls");
        }
        trial *kept = &f->earlier[(made + 1) % REMEMBERED];
        release_trial(kept);
        *kept = t;
        kept->parsed.patterns = &kept->drawn.patterns;
    }
    for (int i = 0; i < REMEMBERED; i++)
        release_trial(&f->earlier[i]);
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
        note("%s %s, but no call of it can be judged", promise_of(c->gate.options->port.operations),
             operation);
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
             interruption() ? "the command was interrupted" : c->stop_reason);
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
           : has_unjudged ? "give the port what is named above, or leave that out"
           : status == EXIT_SUCCESS
               ? "try another --seed, or more --cases"
               : "select operations that the port has, since no valid call passed");
    return status;
}

int command_fuzz(const options *typed)
{
    options completed = *typed, *o = &completed;
    fuzzing *f = allocate(1, sizeof *f);
    campaign *c = &f->campaign;
    c->gate = gate_open(o, false);
    json_auto_t *selected = select_functions(&o->select, c->gate.set);
    c->generator = generator_start("fuzz", options_operations(o, 1));
    f->listed = json_object();
    port_settings plain = {.options = json_object(), .timeout = 600};
    arena_open(&c->memory);
    c->port = port_open(o->operands[0], &o->port, &c->memory, NULL);
    refuse_wrong_claims(&c->port, 1, o, c->gate.set->declarations);
    c->reference = port_open("reference", &plain, &c->memory, NULL);
    json_t *unlisted = unlisted_functions(c->port, c->gate.set->declarations);
    print_unlisted(stdout, o->operands[0], unlisted);
    json_decref(unlisted);
    bool has_functions = start_generator(f, selected);
    interruptions_defer();
    if (has_functions)
        make_calls(f);
    int status = conclude(f);

    generator_stop(c->generator);
    port_close(c->port);
    port_close(c->reference);
    arena_close(&c->memory);
    gate_close(&c->gate);
    json_decref(plain.options);
    free(c->stop_reason);
    json_decref(f->listed);
    free(f);
    return status;
}
