#include "harness/base/cleanup.h"
#include "harness/base/output.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"
#include "harness/command/commands.h"

#include <stdlib.h>

static baseline *load_baselines(const options *o, const case_set *set)
{
    baseline *b = baseline_create();
    for (size_t i = 0; i < o->baseline_count; i++)
        baseline_load(b, o->baselines[i], set, o->golden != NULL);
    b->options_differ = b->options && !json_equal(b->options, o->port.options);
    if (b->options_differ && o->updates_baseline)
        die("%s was saved with other port options, so this run cannot update it; save a new one",
            o->save_baseline);
    return b;
}

static void save_baseline(output_file *file, const check_run *run)
{
    baseline *fresh = baseline_create();
    baseline *b = run->gate->options->updates_baseline ? run->gate->baseline : fresh;
    baseline_update(b, run->document, run->flaky);
    baseline_print(file->stream, b);
    output_commit(file);
    baseline_free(fresh);
}

/* A draft or a baseline of part of a run would pass for the whole. */
static void save_for_later_runs(output_file *draft, output_file *baseline_file,
                                const check_run *run)
{
    const options *o = run->gate->options;
    bool is_whole = !run->is_cut_short && !interruption();
    if (draft && is_whole) {
        print_draft(draft->stream, run);
        output_commit_beside(draft);
    } else if (draft) {
        note("%s was not written, because the run is not whole", o->draft);
        output_abandon(draft);
    }
    if (baseline_file && is_whole && !has_judged_nothing(run->document)) {
        save_baseline(baseline_file, run);
    } else if (baseline_file) {
        note("%s is left as it was, because %s", o->save_baseline,
             is_whole ? "no case was judged" : "the run is not whole");
        output_abandon(baseline_file);
    }
}

static int conclude(const check_run *run)
{
    json_t *problems = problems_of(run->document);
    bool failed = json_array_size(problems) > 0;
    FOR_EACH (each, problems)
        if (!equal(text_at(each, "kind"), "expectations")) /* Those are in the summary. */
            note("%s", text_at(each, "message"));
    json_decref(problems);
    FOR_EACH (finding, run->findings)
        failed |= fails_run(finding);
    return run->has_lost_port ? EXIT_UNUSABLE : failed ? EXIT_FAILED : EXIT_SUCCESS;
}

int command_check(const options *o, const operation_table *table)
{
    (void)table;
    output_file *json = output_open(o->json), *junit = output_open(o->junit),
                *draft = output_open(o->draft), *baseline_file = output_open(o->save_baseline);
    case_set *set = case_set_load(o->golden);
    gate g = {o, expectations_load(o->expect, set), load_baselines(o, set)};
    refuse_idle_globs("--require", o->typed_required, set);
    const test_case **selected = selection_apply(&o->select, set);

    check_run run = run_check(&g, set, selected, draft || baseline_file);
    output_json(json, run.document);
    if (junit) {
        print_junit(junit->stream, &run);
        output_commit(junit);
    }
    save_for_later_runs(draft, baseline_file, &run);
    print_summary(stdout, &run);
    int status = conclude(&run);

    check_run_release(&run);
    free(selected);
    baseline_free(g.baseline);
    expectations_free(g.expectations);
    case_set_free(set);
    return status;
}
