#include "harness/check/run.h"

#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/check/flaky.h"
#include "harness/check/runner.h"
#include "harness/check/support.h"
#include "harness/command/claims.h"
#include "harness/command/commands.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    check_run run;
    const options *options;
    const case_set *set;
    support support;
    ledger ledger;
} session;

/* NULL if the case gets no verdict. `index` is its place in the ledger, if it has one. */
static json_t *finding_for(const session *s, const test_case *t, size_t *index)
{
    const char *need = obstacle(&s->support, t);
    json_t *finding = need ? NULL : ledger_finding(&s->ledger, (*index)++);
    if (has_verdict(finding, "no-room")) {
        json_decref(finding);
        finding = NULL;
        need = "memory";
    }
    const gate *g = s->run.gate;
    if (need && (baseline_has_judged(g->baseline, t->id) || baseline_has_judged(g->updated, t->id)))
        return json_pack(
            "{s:s, s:o}", "verdict", "unsupported", "message",
            equal(need, "memory")
                ? json_string("it needs more than --memory allows, or the system gives")
                : formatted("it does not take %s", need));
    if (need)
        add_to_count(json_object_get(s->run.document, "left_out"), need, 1);
    else if (!finding)
        add_to_count(s->run.document, "not_run", 1);
    else if (has_verdict(finding, "unsupported") && flag_at(s->support.absent, t->operation))
        json_object_set(finding, "absent", json_true());
    return finding;
}

static json_t *describe_run(const session *s)
{
    const options *o = s->options;
    const json_t *facts = port_facts(s->support.port);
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
    json_object_set_new(document, "expect", expectations_describe(s->run.gate->expectations));
    json_object_set_new(document, "unlisted", unlisted_functions(s->support.port, s->set->table));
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
    bool is_shared = json_object_size(b->cases) > selected;
    json_t *files = json_array();
    for (size_t i = 0; i < o->baseline_count; i++) {
        json_array_append_new(files, safe_string(o->baselines[i]));
        is_shared &= !is_same_file(o->baselines[i], o->save_baseline);
    }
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
    else
        json_object_set_new(run->document, "unjudged",
                            unjudged_operations(&s->support, run->entries));
    json_object_set_new(
        run->document, "unmatched",
        expectations_unmatched(run->gate->expectations, s->support.selected, s->support.absent));
    if (!is_partial && selection_is_whole(&s->options->select) && !s->options->golden)
        expectations_add_unbroken(run->gate->expectations, run->entries,
                                  json_object_get(run->document, "unmatched"));
}

/* {function: true}, where some case of it was not unsupported. */
static json_t *supported_functions(const ledger *l)
{
    json_t *supported = json_object();
    for (size_t i = 0; i < l->count; i++) {
        const json_t *counts = ledger_counts(l, i);
        if (json_object_size(counts) > (json_object_get(counts, "unsupported") != NULL))
            json_object_set(supported, l->cases[i]->operation, json_true());
    }
    return supported;
}

static void run_cases(session *s)
{
    const options *o = s->options;
    port *p = s->support.port;
    arena *memory = s->support.memory;
    bool repeats = o->draft || o->save_baseline;
    double start = now();
    run_pass(&s->ledger, p, memory, (pass){0});
    if (repeats && port_is_live(p))
        repeat_cases(&s->ledger, p, memory, now() - start);
    if (o->baseline_count > 0 && port_is_live(p))
        retry_excused_cases(&s->ledger, p, memory);
    ledger_settle_stalls(&s->ledger);
    s->run.flaky = repeats ? flaky_patterns(&s->ledger) : NULL;
    if (o->expect_count > 0 && !must_stop(&s->ledger) && !flag_at(port_facts(p), "python")) {
        json_t *supported = supported_functions(&s->ledger);
        probe_functions(&s->support, supported);
        json_decref(supported);
    }
}

static void add_entry(check_run *run, const test_case *t, const json_t *finding)
{
    json_t *entry = gate_entry(run->gate, t, finding);
    baseline_refuse_lasting_failure(run->gate->baseline, entry);
    if (t->vocabulary && run->gate->options->json && json_object_get(entry, "rerun"))
        json_object_set_new(entry, "conditions", row_to_json(t->vocabulary, &t->conditions));
    run->cases[run->count++] = t;
    json_array_append_new(run->entries, entry);
}

check_run run_check(const gate *g, port *p, arena *memory, const test_case *const selected[],
                    const test_case *const own[])
{
    session s = {.run = {.gate = g, .cases = allocate(g->set->count, sizeof(const test_case *))},
                 .options = g->options,
                 .set = g->set,
                 .support = {g, p, memory, selected, json_object()}};
    double start = now();
    s.run.document = describe_run(&s);
    ask_for_functions(&s.support);

    const test_case **asked = allocate(g->set->count, sizeof(const test_case *));
    size_t count = 0, asked_count = 0;
    for (; own[count]; count++) {
        case_set_read(g->set, own[count]);
        if (!obstacle(&s.support, own[count]))
            asked[asked_count++] = own[count];
    }
    expectations_bind(g->expectations);
    ledger_open(&s.ledger, g, asked, asked_count);
    interruptions_defer();
    run_cases(&s);

    s.run.entries = json_array();
    for (size_t i = 0, index = 0; i < count; i++) {
        json_t *finding = finding_for(&s, own[i], &index);
        if (finding)
            add_entry(&s.run, own[i], finding);
        json_decref(finding);
    }
    describe_baseline(&s, count);
    describe_ending(&s);
    json_object_set_new(s.run.document, "seconds", json_real(now() - start));
    json_object_set_new(s.run.document, "cases", s.run.entries);
    s.run.explanations = allocate(s.run.count, sizeof *s.run.explanations);
    group_by_clause(&s.run);
    json_object_set_new(s.run.document, "findings", find_causes(&s.run));

    ledger_close(&s.ledger);
    json_decref(s.support.absent);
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
