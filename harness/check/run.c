#include "harness/check/run.h"

#include "harness/base/cleanup.h"
#include "harness/check/attempt.h"
#include "harness/check/flaky.h"
#include "harness/check/runner.h"
#include "harness/command/commands.h"
#include "harness/command/scope.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LARGEST_PROBE = 1 << 20 /* Bytes. */
};

typedef struct {
    check_run run;
    const options *options;
    const case_set *set;
    port *port;
    arena memory;
    ledger ledger;
    json_t *lacks; /* operation: whether a port that cannot say so has proved to lack it */
    bool keeps_to_first_operations;
} session;

/* What the case needs and the port cannot be given, or NULL. */
static const char *obstacle(const session *s, const test_case *t)
{
    if (s->keeps_to_first_operations && is_later_operation(s->set->table, t->operation))
        return "OPERATIONS";
    FOR_EACH (need, t->needs)
        if (!port_has_feature(s->port, text_of(need)))
            return text_of(need);
    return footprint_on(s->port, t) > s->options->memory_bytes ? "memory" : NULL;
}

/* A C port answers "unsupported" for a function that it lacks, as it does for a dtype. So it is
 * shown the operation's small cases, whether or not they are selected. */
static bool supports_none_of(session *s, const char *operation)
{
    char *glob = format("%s/*", operation);
    size_t count;
    const test_case *const *cases = cases_that_may_match(s->set, glob, &count);
    free(glob);
    bool none = true;
    for (size_t i = 0; none && i < count; i++) {
        if (cases[i]->edition > s->set->edition)
            continue;
        case_set_read(s->set, cases[i]);
        if (obstacle(s, cases[i]) || cases[i]->footprint_with_holes > LARGEST_PROBE)
            continue;
        json_t *finding = attempt_case(s->port, &s->memory, cases[i]);
        none = has_verdict(finding, "unsupported") || has_verdict(finding, "missing");
        json_decref(finding);
    }
    return none;
}

static void find_absent_operations(session *s)
{
    const ledger *l = &s->ledger;
    for (size_t i = 0; i < l->count; i++) {
        const json_t *counts = ledger_counts(l, i);
        member_or(s->lacks, l->cases[i]->operation, json_true());
        if (json_object_size(counts) > (json_object_get(counts, "unsupported") != NULL))
            json_object_set(s->lacks, l->cases[i]->operation, json_false());
    }
    const char *operation;
    json_t *lacks;
    json_object_foreach (s->lacks, operation, lacks)
        if (json_is_true(lacks) && !supports_none_of(s, operation))
            json_object_set(s->lacks, operation, json_false());
}

/* NULL if the case gets no verdict. `index` is its place in the ledger, if it has one. */
static json_t *finding_for(const session *s, const test_case *t, size_t *index)
{
    const char *need = obstacle(s, t);
    json_t *finding = need ? NULL : ledger_finding(&s->ledger, (*index)++);
    if (has_verdict(finding, "no-room")) {
        json_decref(finding);
        finding = NULL;
        need = "memory";
    }
    if (need && !equal(need, "memory") && baseline_has_judged(s->run.gate->baseline, t->id))
        return json_pack("{s:s, s:o}", "verdict", "unsupported", "message",
                         formatted("it does not take %s", need));
    if (need)
        add_to_count(json_object_get(s->run.document, "left_out"), need, 1);
    else if (!finding)
        add_to_count(s->run.document, "not_run", 1);
    else if (has_verdict(finding, "unsupported") && flag_at(s->lacks, t->operation))
        json_object_set(finding, "absent", json_true());
    return finding;
}

static json_t *describe_run(const session *s)
{
    const options *o = s->options;
    const json_t *facts = port_facts(s->port);
    json_t *document = run_header("check", o);
    json_object_update_new(
        document,
        json_pack("{s:o, s:s, s:b, s:O, s:{s:i, s:i}, s:{s:O, s:O, s:O, s:s}, s:O, s:O, s:{}}",
                  "port", safe_string(o->operands[0]), "port_version", text_at(facts, "message"),
                  "emulated", flag_at(facts, "emulated"), "golden", s->set->digests, "shard",
                  "index", o->select.shard, "count", o->select.shard_count, "selection", "filter",
                  o->select.filters, "exclude", o->select.excludes, "clause", o->select.clauses,
                  "level", level_names[o->select.level], "require", o->required, "clauses",
                  s->set->clauses, "left_out"));
    json_object_set_new(document, "edition", json_integer(s->set->edition));
    if (o->golden)
        json_object_set(document, "own_cases", json_true());
    if (o->select.quick)
        json_object_set(json_object_get(document, "selection"), "quick", json_true());
    if (o->expect)
        json_object_set_new(
            document, "expect",
            json_pack("{s:o, s:o, s:O}", "file", safe_string(o->expect), "digest",
                      formatted("%016" PRIx64, expectations_digest(s->run.gate->expectations)),
                      "versions", expectations_versions(s->run.gate->expectations)));
    return document;
}

/* Shards may each have their own baseline, or update one in turn. Then it gets no digest. */
static void describe_baseline(const session *s, size_t selected)
{
    const options *o = s->options;
    const baseline *b = s->run.gate->baseline;
    if (!b->options)
        return;
    size_t recorded = 0;
    for (size_t i = 0; i < s->run.count; i++)
        recorded += json_object_get(b->cases, s->run.cases[i]->id) != NULL;
    bool is_shared = !o->updates_baseline && json_object_size(b->cases) > selected;
    json_t *files = json_array();
    for (size_t i = 0; i < o->baseline_count; i++)
        json_array_append_new(files, safe_string(o->baselines[i]));
    json_object_set_new(s->run.document, "baseline",
                        json_pack("{s:o, s:o*, s:O, s:I}", "file", joined(files, ", "), "digest",
                                  is_shared ? formatted("%016" PRIx64, baseline_digest(b)) : NULL,
                                  "options", b->options, "unrecorded",
                                  (json_int_t)(s->run.count - recorded)));
    json_decref(files);
}

static void describe_ending(session *s)
{
    check_run *run = &s->run;
    const json_t *reason = s->ledger.stop_reason;
    bool is_partial = reason || json_object_get(run->document, "not_run");
    run->is_cut_short = must_stop(&s->ledger);
    run->has_lost_port = reason && !interruption();
    json_object_set_new(run->document, "partial", json_boolean(is_partial));
    if (is_partial)
        json_object_set_new(run->document, "stopped",
                            json_string(interruption() ? "the command was interrupted"
                                        : reason       ? text_of(reason)
                                                       : "--max-failures was reached"));
    json_object_set_new(
        run->document, "unmatched",
        expectations_unmatched(run->gate->expectations, is_partial ? NULL : run->entries));
}

static void run_cases(session *s, bool repeats)
{
    double start = now();
    run_pass(&s->ledger, s->port, &s->memory, (pass){0});
    if (repeats && port_is_live(s->port))
        repeat_cases(&s->ledger, s->port, &s->memory, now() - start);
    s->run.flaky = repeats ? flaky_patterns(&s->ledger) : NULL;
    if ((s->options->expect || s->options->baseline_count) && !must_stop(&s->ledger) &&
        !flag_at(port_facts(s->port), "python"))
        find_absent_operations(s);
}

static void add_entry(check_run *run, const test_case *t, const json_t *finding)
{
    json_t *entry = gate_entry(run->gate, t, finding);
    if (t->vocabulary && run->gate->options->json)
        json_object_set_new(entry, "conditions", row_to_json(t->vocabulary, &t->conditions));
    run->cases[run->count++] = t;
    json_array_append_new(run->entries, entry);
}

static void choose_scope(session *s, const test_case *const selected[])
{
    json_t *operations = json_object();
    for (; *selected; selected++)
        json_object_set(operations, (*selected)->operation, json_true());
    s->keeps_to_first_operations =
        keeps_to_first_operations(s->port, s->options, s->set->table, operations);
    json_decref(operations);
}

check_run run_check(const gate *g, const case_set *set, const test_case *const selected[],
                    bool repeats)
{
    session s = {.run = {.gate = g, .cases = allocate(set->count, sizeof(const test_case *))},
                 .options = g->options,
                 .set = set,
                 .lacks = json_object()};
    double start = now();
    arena_open(&s.memory);
    s.port = port_open(g->options->operands[0], &g->options->port, &s.memory, set);
    s.run.document = describe_run(&s);
    choose_scope(&s, selected);

    const test_case **asked = allocate(set->count, sizeof(const test_case *));
    size_t count = 0, asked_count = 0;
    /* This takes seconds, so it comes after all that may refuse the run. */
    for (; selected[count]; count++) {
        case_set_read(set, selected[count]);
        if (!obstacle(&s, selected[count]))
            asked[asked_count++] = selected[count];
    }
    ledger_open(&s.ledger, g, asked, asked_count);
    interruptions_defer();
    run_cases(&s, repeats);

    s.run.entries = json_array();
    for (size_t i = 0, index = 0; i < count; i++) {
        json_t *finding = finding_for(&s, selected[i], &index);
        if (finding)
            add_entry(&s.run, selected[i], finding);
        json_decref(finding);
    }
    baseline_refuse_lasting_failures(g->baseline, s.run.cases, s.run.entries);
    describe_baseline(&s, count);
    describe_ending(&s);
    port_close(s.port);
    json_object_set_new(s.run.document, "seconds", json_real(now() - start));
    json_object_set_new(s.run.document, "cases", s.run.entries);
    s.run.explanations = allocate(s.run.count, sizeof *s.run.explanations);
    group_by_clause(&s.run);
    json_object_set_new(s.run.document, "findings", find_causes(&s.run));

    ledger_close(&s.ledger);
    arena_close(&s.memory);
    json_decref(s.lacks);
    free(asked);
    return s.run;
}

void check_run_release(check_run *run)
{
    json_decref(run->document);
    json_decref(run->flaky);
    free(run->cases);
    free(run->explanations);
}
