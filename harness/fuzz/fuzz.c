#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/base/progress.h"
#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "harness/command/commands.h"
#include "harness/command/edition.h"
#include "harness/command/scope.h"
#include "harness/fuzz/distinct.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_FINDINGS = 20
};

typedef struct {
    campaign campaign;
    call_request *requests;
    size_t request_count;
    distinct_failure found[MOST_FINDINGS];
    int found_count, reported, core_reported;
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
    const options *o = c->options;
    char *path = make_room_for_failure(o->save);
    if (!path) {
        note("cannot write %s: %s", o->save ? o->save : "fuzz-failure.h5", strerror(errno));
        return;
    }
    const char *clause = text_at(t->description, "clause");
    json_t *index = json_pack("{s:s, s:i, s:s, s:{s:O}, s:[O]}", "format", CASE_FORMAT, "version",
                              CASE_VERSION, "digest", "", "clauses", clause,
                              json_object_get(c->golden->clauses, clause), "cases", t->description);
    store_write(path, index, &t->built.patterns);
    json_decref(index);

    printf("  replay    opconform check");
    print_shell_word(stdout, o->operands[0]);
    options_print_port(stdout, o);
    printf(" --golden");
    print_shell_word(stdout, path);
    putchar('\n');
    free(path);
}

/* Returns their operations' names, as keys. */
static json_t *choose_requests(fuzzing *f, const operation_table *table, int edition)
{
    const selection *select = &f->campaign.options->select;
    json_t *names = json_object();
    f->request_count = 0;
    for (const operation_family *const *each = table->operations; *each; each++) {
        for (oc_form form = 0; form < OC_FORM_COUNT; form++) {
            const char *name = (*each)->rules.signature->names[form];
            if (!name || !selection_has_name(select, name) ||
                (edition == 1 && !(*each)->is_in_edition_1))
                continue;
            json_object_set(names, name, json_true());
            f->requests = reallocate(f->requests, f->request_count + 1, sizeof *f->requests);
            f->requests[f->request_count++] = (call_request){vocabulary_of(&(*each)->rules), form,
                                                             (clause_level)select->level, NULL};
        }
    }
    if (f->request_count == 0)
        die("no operation of edition %d is selected; here a glob matches an operation's name, not "
            "a case id",
            edition);
    return names;
}

/* Only a failure that also happens in a fresh process can be shrunk and replayed. */
static bool fails_alone(campaign *c, const trial *t)
{
    trial again = repeat_trial(c, t);
    bool fails = is_failure(again.finding) || c->stop_reason;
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
    printf("%s: %s\n", text_at(t->finding, "verdict"), text_at(t->description, "id"));
    print_finding(stdout, "  ", t->finding);
    printf("  shrunk    from %" PRId64 " elements to %" PRId64 "\n", first_elements, t->elements);
    printf("  likely    %s\n", text_of(pattern));
    fflush(stdout);
    save(c, t);
    putchar('\n');
    json_decref(pattern);
}

static bool is_core(const campaign *c, const char *clause)
{
    return equal(text_at(json_object_get(c->golden->clauses, clause), "level"), "core");
}

static void count_report(fuzzing *f, const trial *t)
{
    bool all_core = is_core(&f->campaign, text_at(t->description, "clause"));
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
        printf("call %" PRId64 " fails after the calls before it, but not alone: %s\n  %s\n\n",
               number, text_at(t->finding, "message"), text_at(t->finding, "call"));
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
    bool passed = has_verdict(t->finding, "pass");
    f->passed += passed;
    f->refusals += passed && equal(text_at(t->built.json, "expect"), "refusal");
    f->failed += is_failure(t->finding) && !t->is_known;
    f->known += t->is_known;
    f->unsupported += has_verdict(t->finding, "unsupported");
}

static void make_calls(fuzzing *f)
{
    campaign *c = &f->campaign;
    const options *o = c->options;
    uint64_t state = (uint64_t)o->seed;
    int most_reports = o->expect ? MOST_FINDINGS : 1;
    size_t turn = 0;
    progress shown;
    progress_start(&shown, (size_t)o->cases, "calls");
    for (int64_t made = 0; made < o->cases && f->reported < most_reports && !c->stop_reason;
         made++) {
        trial t = {.request = &f->requests[turn], .choices.state = state};
        turn = turn + 1 < f->request_count ? turn + 1 : 0;
        run_trial(c, &t);
        state = t.choices.state;
        count(f, &t);
        shown.done = (size_t)made + 1;
        if (is_failure(t.finding) && !t.is_known && !found_before(f, &t)) {
            progress_stop(&shown);
            look_into(f, &t, made + 1);
            progress_start(&shown, (size_t)o->cases, "calls");
        }
        release_trial(&t);
    }
    progress_stop(&shown);
}

static void print_version_note(const campaign *c)
{
    if (!c->options->expect)
        return;
    json_t *run =
        json_pack("{s:s, s:{s:o, s:O}}", "port_version", text_at(port_facts(c->port), "message"),
                  "expect", "file", safe_string(c->options->expect), "versions",
                  expectations_versions(c->expectations));
    print_other_version(stdout, run);
    json_decref(run);
}

static int conclude(const fuzzing *f)
{
    const campaign *c = &f->campaign;
    printf("%s, seed %" PRId64 ": %" PRId64 " calls pass (%" PRId64 " of them refusals), %" PRId64
           " fail, %" PRId64 " are unsupported",
           c->options->operands[0], c->options->seed, f->passed, f->refusals, f->failed,
           f->unsupported);
    if (c->options->expect)
        printf(", %" PRId64 " deviate as expected; %d finding%s%s", f->known, f->reported,
               plural((size_t)f->reported),
               f->reported == MOST_FINDINGS ? ", at which it stops" : "");
    putchar('\n');
    print_version_note(c);
    fflush(stdout);
    if (c->stop_reason)
        note("the run is partial: %s",
             interruption() ? "the command was interrupted" : text_of(c->stop_reason));
    int status = c->stop_reason                          ? EXIT_UNUSABLE
                 : f->failed || f->passed == f->refusals ? EXIT_FAILED
                                                         : EXIT_SUCCESS;
    printf("%s: %d core finding%s", status == EXIT_SUCCESS ? "PASS" : "FAIL", f->core_reported,
           plural((size_t)f->core_reported));
    if (f->reported > f->core_reported)
        printf(" and %d above that level", f->reported - f->core_reported);
    printf(" in %" PRId64 " judged random calls. Next: %s.\n", f->passed + f->failed + f->known,
           c->stop_reason ? "run it again, since this run is partial"
           : f->failed    ? "fix what is shown above, or go past it with --expect FILE"
           : status == EXIT_SUCCESS
               ? "try another --seed, or more --cases"
               : "select operations that the port has, since no valid call passed");
    return status;
}

int command_fuzz(const options *o, const operation_table *table)
{
    fuzzing *f = allocate(1, sizeof *f);
    campaign *c = &f->campaign;
    c->options = o;
    stored_text expected = {o->expect, o->expect ? expectations_read(o->expect) : NULL};
    json_t *names = choose_requests(f, table, edition_for(o, &expected, o->expect != NULL));
    case_set *golden = case_set_load(NULL, NEWEST_EDITION, table);
    c->golden = golden;
    c->expectations = expectations_load(o->expect, expected.text, golden);
    free(expected.text);
    port_settings plain = {.options = json_object(), .timeout = 600};
    arena_open(&c->memory);
    c->port = port_open(o->operands[0], &o->port, &c->memory, NULL);
    c->reference = port_open("reference", &plain, &c->memory, NULL);
    if (keeps_to_first_operations(c->port, o, table, names)) {
        json_decref(choose_requests(f, table, 1));
        print_later_operations_left_out(stdout, json_object_size(names) - f->request_count,
                                        "function");
    }
    json_decref(names);
    for (size_t i = 0; i < f->request_count; i++)
        f->requests[i].features = json_object_get(port_facts(c->port), "features");
    interruptions_defer();
    make_calls(f);
    int status = conclude(f);

    while (f->found_count > 0)
        release_trial(&f->found[--f->found_count].shrunk);
    port_close(c->port);
    port_close(c->reference);
    arena_close(&c->memory);
    expectations_free(c->expectations);
    case_set_free(golden);
    json_decref(plain.options);
    json_decref(c->stop_reason);
    free(f->requests);
    free(f);
    return status;
}
