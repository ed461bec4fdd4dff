#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/base/progress.h"
#include "harness/base/text.h"
#include "harness/cases/store.h"
#include "harness/check/attempt.h"
#include "harness/command/commands.h"
#include "harness/fuzz/fuzzer.h"
#include "harness/ports/oracle.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Each try of a smaller call needs a fresh process if it fails. */
static const double most_shrinking_seconds = 60;

typedef struct {
    const operation_family *operation;
    const char *name;
} target;

typedef struct {
    const options *options;
    arena memory;
    port *reference, *port;
    target *targets;
    size_t target_count;
    json_t *stop_reason;
} campaign;

typedef struct {
    fuzzer choices;
    builder built;
    json_t *description, *finding;
    int64_t elements; /* In its tensor arguments. */
} trial;

static void release_trial(trial *t)
{
    builder_release(&t->built);
    json_decref(t->description);
    json_decref(t->finding);
}

static void expect_refusal(const campaign *c, builder *b)
{
    json_object_set_new(b->json, "expect", json_string("refusal"));
    FOR_EACH (each, json_object_get(b->json, "outputs"))
        if (c->options->select.level == LEVEL_STRICT)
            json_object_set_new(each, "rule", json_string("unchanged"));
}

/* Builds the call that t->choices stand for, and judges the port on it. */
static void run_trial(campaign *c, const target *what, trial *t)
{
    fuzzer *f = &t->choices;
    f->level = (clause_level)c->options->select.level;
    f->features = json_object_get(port_facts(c->port), "features");
    f->used = f->tensor_count = 0;
    builder_start(&t->built, what->name);
    what->operation->fuzz(&t->built, f);
    f->count = f->used;
    if (!oracle_fill_in(c->reference, &c->memory, &t->built, &(double){0}))
        expect_refusal(c, &t->built);

    t->description = json_pack("{s:o, s:s, s:s, s:s, s:[O]}", "id",
                               formatted("%s/fuzz/seed-%" PRId64, what->name, c->options->seed),
                               "op", what->name, "clause", f->clause, "level",
                               level_names[f->level], "calls", t->built.json);
    test_case parsed;
    problem p;
    if (!case_parse(&parsed, t->description, &t->built.patterns, &p))
        die("a generated case of %s is malformed: %s", what->name, p.text);
    t->elements = parsed.elements;
    t->finding = attempt_case(c->port, &c->memory, &parsed);
    if (has_verdict(t->finding, "stopped") && !c->stop_reason)
        c->stop_reason = json_incref(json_object_get(t->finding, "message"));
    if (is_failure(t->finding))
        port_refresh(c->port);
}

/* Fewer choices, or as many and smaller. */
static bool is_simpler(const fuzzer *a, const fuzzer *b)
{
    if (a->count != b->count)
        return a->count < b->count;
    int i = 0;
    while (i < a->count - 1 && a->choices[i] == b->choices[i])
        i++;
    return a->choices[i] < b->choices[i];
}

/* Replaces `best` if it still fails, in the same way, with one choice changed. */
static bool try_choice(campaign *c, const target *what, trial *best, int position, uint64_t value)
{
    trial t = {.choices = best->choices};
    t.choices.replaying = true;
    t.choices.choices[position] = value;
    run_trial(c, what, &t);
    bool better = has_verdict(t.finding, text_at(best->finding, "verdict")) &&
                  equal(text_at(t.finding, "cause"), text_at(best->finding, "cause")) &&
                  is_simpler(&t.choices, &best->choices);
    release_trial(better ? best : &t);
    if (better)
        *best = t;
    return better;
}

static void shrink(campaign *c, const target *what, trial *best)
{
    double deadline = now() + most_shrinking_seconds;
    for (bool improved = true; improved;) {
        improved = false;
        for (int i = 0; i < best->choices.count; i++) {
            for (uint64_t step = best->choices.choices[i];
                 step > 0 && now() < deadline && !c->stop_reason; step /= 2)
                if (i < best->choices.count && step <= best->choices.choices[i])
                    improved |= try_choice(c, what, best, i, best->choices.choices[i] - step);
        }
    }
}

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

static void save(const options *o, const trial *t)
{
    char *path = make_room_for_failure(o->save);
    if (!path) {
        note("cannot write %s: %s", o->save ? o->save : "fuzz-failure.h5", strerror(errno));
        return;
    }
    const char *clause = text_at(t->description, "clause");
    case_set *golden = case_set_load(NULL);
    json_t *index = json_pack("{s:s, s:i, s:s, s:{s:O}, s:[O]}", "format", CASE_FORMAT, "version",
                              STORE_VERSION, "digest", "", "clauses", clause,
                              json_object_get(golden->clauses, clause), "cases", t->description);
    store_write(path, index, &t->built.patterns);
    json_decref(index);
    case_set_free(golden);

    printf("  replay    opconform check");
    print_shell_word(stdout, o->operands[0]);
    options_print_port(stdout, o);
    printf(" --golden");
    print_shell_word(stdout, path);
    putchar('\n');
    free(path);
}

static void choose_targets(campaign *c, const operation_table *table)
{
    for (const operation_family *const *each = table->operations; *each; each++) {
        for (const char *const *name = (*each)->names; *name; name++) {
            /* The in-place forms are the proposals' own. */
            if (!selection_has_name(&c->options->select, *name) ||
                (has_suffix(*name, "_") && c->options->select.level == LEVEL_CORE))
                continue;
            c->targets = reallocate(c->targets, c->target_count + 1, sizeof *c->targets);
            c->targets[c->target_count++] = (target){*each, *name};
        }
    }
    if (c->target_count == 0)
        die("no operation is selected; here a glob matches an operation's name, not a case id");
}

/* Only a failure that also happens in a fresh process can be shrunk and replayed. */
static bool fails_alone(campaign *c, const target *what, const trial *t)
{
    trial again = {.choices = t->choices};
    again.choices.replaying = true;
    run_trial(c, what, &again);
    bool fails = is_failure(again.finding) || c->stop_reason;
    release_trial(&again);
    return fails;
}

static void report_failure(campaign *c, const target *what, trial *t, int64_t number)
{
    if (!fails_alone(c, what, t)) {
        printf("call %" PRId64 " fails after the calls before it, but not alone: %s\n  %s\n",
               number, text_at(t->finding, "message"), text_at(t->finding, "call"));
        return;
    }
    int64_t first_elements = t->elements;
    shrink(c, what, t);
    printf("%s: %s\n", text_at(t->finding, "verdict"), text_at(t->description, "id"));
    print_finding(stdout, "  ", t->finding);
    printf("  shrunk    from %" PRId64 " elements to %" PRId64 "\n", first_elements, t->elements);
    fflush(stdout);
    save(c->options, t);
}

static int run_campaign(campaign *c)
{
    const options *o = c->options;
    int64_t passed = 0, unsupported = 0, refusals = 0, failed = 0, made = 0;
    uint64_t state = (uint64_t)o->seed;
    progress shown;
    progress_start(&shown, (size_t)o->cases, "calls");
    while (made < o->cases && !failed && !c->stop_reason) {
        const target *what = &c->targets[(size_t)made % c->target_count];
        trial t = {.choices.state = state};
        run_trial(c, what, &t);
        state = t.choices.state;
        shown.done = (size_t)++made;
        failed += is_failure(t.finding);
        passed += has_verdict(t.finding, "pass");
        refusals +=
            has_verdict(t.finding, "pass") && equal(text_at(t.built.json, "expect"), "refusal");
        unsupported += has_verdict(t.finding, "unsupported");
        if (failed) {
            progress_stop(&shown);
            report_failure(c, what, &t, made);
        }
        release_trial(&t);
    }
    if (!failed)
        progress_stop(&shown);
    printf("%s, seed %" PRId64 ": %" PRId64 " calls pass (%" PRId64 " of them refusals), %" PRId64
           " fail, %" PRId64 " are unsupported\n",
           o->operands[0], o->seed, passed, refusals, failed, unsupported);
    if (c->stop_reason)
        note("the run is partial: %s",
             interruption() ? "the command was interrupted" : text_of(c->stop_reason));
    return c->stop_reason                 ? EXIT_UNUSABLE
           : failed || passed == refusals ? EXIT_FAILED
                                          : EXIT_SUCCESS;
}

int command_fuzz(const options *o, const operation_table *table)
{
    campaign c = {.options = o};
    choose_targets(&c, table);
    port_settings plain = {.options = json_object(), .timeout = 600};
    arena_open(&c.memory);
    c.port = port_open(o->operands[0], &o->port, &c.memory, NULL);
    c.reference = port_open("reference", &plain, &c.memory, NULL);
    interruptions_defer();
    int status = run_campaign(&c);

    port_close(c.port);
    port_close(c.reference);
    arena_close(&c.memory);
    json_decref(plain.options);
    json_decref(c.stop_reason);
    free(c.targets);
    return status;
}
