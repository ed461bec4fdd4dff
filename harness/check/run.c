#include "harness/check/run.h"

#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/check/runner.h"
#include "harness/check/support.h"
#include "harness/command/claims.h"
#include "harness/command/commands.h"

#include <inttypes.h>
#include <stdlib.h>

/* With a `need`, the case could not be asked. It is left out, unless a baseline has judged it. */
static void add_ruling(check_run *run, const support *s, const test_case *t, const judgement *j,
                       const char *need)
{
    static char unsupported[] = "unsupported";
    const gate *g = run->gate;
    if (need && !baseline_has_judged(g->baseline, t->id) &&
        !baseline_has_judged(g->updated, t->id)) {
        add_to_count(json_object_get(run->document, "left_out"), need, 1);
        return;
    }
    if (!need && !j->verdict) {
        add_to_count(run->document, "not_run", 1);
        return;
    }
    ruling r =
        gate_rule(g, t, need ? &(judgement){VERDICT_UNSUPPORTED, .outcome = unsupported} : j);
    r.obstacle = need;
    r.judged.is_absent |=
        !need && j->verdict == VERDICT_UNSUPPORTED && flag_at(s->absent, t->operation);
    if (is_lasting_flaky_failure(&r)) {
        r.listed.kind = KIND_NONE;
        r.change = CHANGE_NEW;
    }
    run->rulings[run->count++] = r;
}

static json_t *describe_run(const gate *g, port *p)
{
    const options *o = g->options;
    const json_t *facts = port_facts(p);
    json_t *document = run_header("check", o);
    json_object_update_new(
        document,
        json_pack("{s:o, s:s, s:b, s:O, s:{s:i, s:i}, s:{s:O, s:O, s:O, s:s}, s:O, s:O, s:{}}",
                  "port", safe_string(o->operands[0]), "port_version", text_at(facts, "message"),
                  "emulated", flag_at(facts, "emulated"), "golden", g->set->digests, "shard",
                  "index", o->select.shard, "count", o->select.shard_count, "selection", "filter",
                  o->select.filters, "exclude", o->select.excludes, "clause", o->select.clauses,
                  "level", level_names[o->select.level], "require", o->required, "clauses",
                  g->set->clauses, "left_out"));
    json_object_set_new(document, "edition", json_integer(g->set->edition));
    if (!g->set->catalogue)
        json_object_set(document, "own_cases", json_true());
    if (o->port.operations && !o->golden)
        json_object_set_new(document, "operations", safe_string(o->port.operations));
    if (o->select.quick)
        json_object_set(json_object_get(document, "selection"), "quick", json_true());
    json_object_set_new(document, "expect", expectations_describe(g->expectations));
    json_object_set_new(document, "unlisted", unlisted_functions(p, g->set->declarations));
    return document;
}

/* Shards may each have their own baseline, or update one in turn. Then it gets no digest. */
static void describe_baseline(const check_run *run, size_t selected)
{
    const options *o = run->gate->options;
    const baseline *b = run->gate->baseline;
    if (!b->options)
        return;
    size_t recorded = 0;
    for (size_t i = 0; i < run->count; i++)
        recorded += json_object_get(b->cases, run->rulings[i].test->id) != NULL;
    bool is_shared = json_object_size(b->cases) > selected;
    json_auto_t *files = json_array();
    for (size_t i = 0; i < o->baseline_count; i++) {
        json_array_append_new(files, safe_string(o->baselines[i]));
        is_shared &= !is_same_file(o->baselines[i], o->save_baseline);
    }
    json_object_set_new(run->document, "baseline",
                        json_pack("{s:o, s:o*, s:O, s:I}", "file", joined(files, ", "), "digest",
                                  is_shared ? formatted("%016" PRIx64, baseline_digest(b)) : NULL,
                                  "options", b->options, "unrecorded",
                                  (json_int_t)(run->count - recorded)));
}

static void describe_ending(check_run *run, const support *s)
{
    const char *reason = run->ledger.stop_reason;
    bool is_partial = reason || json_object_get(run->document, "not_run");
    run->is_cut_short = must_stop(&run->ledger);
    run->has_lost_port = reason && !interruption();
    json_object_set_new(run->document, "partial", json_boolean(is_partial));
    if (is_partial)
        json_object_set_new(run->document, "stopped",
                            safe_string(interruption() ? "the command was interrupted"
                                        : reason       ? reason
                                                       : "--max-failures was reached"));
    else
        json_object_set_new(run->document, "unjudged", unjudged_operations(s, run->entries));
    json_object_set_new(run->document, "unmatched",
                        expectations_unmatched(run->gate->expectations, s->selected, s->absent));
    if (!is_partial && selection_is_whole(&run->gate->options->select) && run->gate->set->catalogue)
        expectations_add_unbroken(run->gate->expectations, run->rulings, run->count,
                                  json_object_get(run->document, "unmatched"));
}

/* {function: true}, where some case of it was not unsupported. */
static json_t *supported_functions(const ledger *l)
{
    json_t *supported = json_object();
    for (size_t i = 0; i < l->count; i++)
        for (const tally *t = ledger_tallies(l, i); t; t = t->next)
            if (!equal(t->outcome, "unsupported"))
                json_object_set(supported, l->cases[i]->operation, json_true());
    return supported;
}

static void run_cases(check_run *run, const support *s)
{
    const options *o = run->gate->options;
    port *p = s->port;
    arena *memory = s->memory;
    bool repeats = o->draft || o->save_baseline;
    double start = now();
    run_pass(&run->ledger, p, memory, (pass){0});
    if (repeats && port_is_live(p))
        repeat_cases(&run->ledger, p, memory, now() - start);
    if (o->baseline_count > 0 && port_is_live(p))
        retry_excused_cases(&run->ledger, p, memory);
    ledger_settle_stalls(&run->ledger);
    run->flaky = repeats ? flaky_patterns(&run->ledger) : NULL;
    if (o->expect_count > 0 && !must_stop(&run->ledger) && !flag_at(port_facts(p), "python")) {
        json_auto_t *supported = supported_functions(&run->ledger);
        probe_functions(s, supported);
    }
}

/* Makes the entries, and returns the findings. */
static json_t *describe_cases(check_run *run)
{
    run->explanations = allocate(run->count, sizeof *run->explanations);
    group_by_clause(run);
    json_t *findings = find_causes(run);
    run->entries = json_array();
    for (size_t i = 0; i < run->count; i++)
        json_array_append_new(run->entries, ruling_to_json(&run->rulings[i], run->gate->options));
    list_examples_first(run, findings);
    return findings;
}

void run_check(check_run *run, const gate *g, port *p, arena *memory,
               const test_case *const selected[], const test_case *const own[])
{
    double start = now();
    *run = (check_run){.gate = g,
                       .rulings = allocate(g->set->count, sizeof(ruling)),
                       .document = describe_run(g, p),
                       .shrunk = json_object()};
    support s = {g, p, memory, selected, json_object()};
    ask_for_functions(&s);

    const test_case **asked = allocate(g->set->count, sizeof(const test_case *));
    size_t count = 0, asked_count = 0;
    for (; own[count]; count++) {
        case_set_read(g->set, own[count]);
        if (!obstacle(&s, own[count]))
            asked[asked_count++] = own[count];
    }
    expectations_bind(g->expectations);
    ledger_open(&run->ledger, g, asked, asked_count);
    interruptions_defer();
    run_cases(run, &s);

    for (size_t i = 0, index = 0; i < count; i++) {
        const char *need = obstacle(&s, own[i]);
        const judgement *j = need ? NULL : ledger_judgement(&run->ledger, index++);
        add_ruling(run, &s, own[i], j, j && j->verdict == VERDICT_NO_ROOM ? "memory" : need);
    }
    json_t *findings = describe_cases(run);
    describe_baseline(run, count);
    describe_ending(run, &s);
    json_object_update_new(run->document, json_pack("{s:f, s:o, s:o}", "seconds", now() - start,
                                                    "cases", run->entries, "findings", findings));
    json_decref(s.absent);
    recognize_findings(run);
    shrink_examples(run, p, memory);
}

void check_run_release(check_run *run)
{
    json_decref(run->document);
    json_decref(run->flaky);
    json_decref(run->shrunk);
    free(run->rulings);
    free(run->explanations);
    free((void *)run->ledger.cases);
    ledger_close(&run->ledger);
}
