#include "harness/base/cleanup.h"
#include "harness/base/files.h"
#include "harness/base/output.h"
#include "harness/check/answer.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"
#include "harness/command/claims.h"
#include "harness/command/commands.h"

#include <stdlib.h>

typedef struct {
    output_file *json, *junit, *draft, *baseline;
} outputs;

static outputs open_outputs(const options *o)
{
    return (outputs){output_open(o->json), output_open(o->junit), output_open(o->draft),
                     output_open(o->save_baseline)};
}

/* An earlier result must not pass for that of a port that does not load, or of a run that is
 * killed. So it goes, unless the command line turns out to be wrong. */
static port *open_port(const gate *g, arena *memory, const outputs *files)
{
    const options *o = g->options;
    const char *stale[] = {
        has_mark(o->json, "{*\"kind\":*\"opconform\":*") ? files->json->path : NULL,
        has_mark(o->junit, "*\n<testsuites>\n <testsuite name=*") ? files->junit->path : NULL};
    int tickets[] = {cleanup_file(stale[0]), cleanup_file(stale[1])};
    port *p = port_open(o->operands[0], &o->port, memory, g->set);
    cleanup_cancel(tickets[0]);
    cleanup_cancel(tickets[1]);
    refuse_wrong_claims(&p, 1, o, g->set->declarations);
    for (size_t i = 0; i < COUNT_OF(stale); i++)
        cleanup_now(cleanup_file(stale[i]));
    return p;
}

/* A draft or a baseline of part of a run would pass for the whole. */
static bool save_for_later_runs(const outputs *files, const check_run *run)
{
    const options *o = run->gate->options;
    bool is_whole = !run->is_cut_short && !interruption(), written = true;
    if (files->draft && is_whole) {
        print_draft(files->draft->stream, run);
        written &= output_commit_beside(files->draft);
    } else if (files->draft) {
        note("%s was not written, because the run is not whole", o->draft);
        output_abandon(files->draft);
    }
    if (files->baseline && is_whole && !has_judged_nothing(run->document)) {
        written &= baseline_save(files->baseline, run);
    } else if (files->baseline) {
        note("%s is left as it was, because %s", o->save_baseline,
             is_whole ? "no case was judged" : "the run is not whole");
        output_abandon(files->baseline);
    }
    return written;
}

/* Tries each. False if any could not be written. */
static bool write_outputs(const outputs *files, const check_run *run)
{
    if (files->json)
        add_reproductions(run);
    bool written = output_json(files->json, run->document);
    if (files->junit) {
        print_junit(files->junit->stream, run);
        written &= output_try_commit(files->junit);
    }
    return save_for_later_runs(files, run) && written;
}

/* Where both streams go to one place, the answer still comes last. A run that only saves a baseline
 * is no gate, so its findings do not fail it. */
static int conclude(const check_run *run)
{
    json_auto_t *problems = problems_of(run->document);
    fflush(stdout);
    FOR_EACH (each, problems)
        if (!equal(text_at(each, "kind"), "expectations")) /* Those are in the summary. */
            note("%s", text_at(each, "message"));
    int status = run->has_lost_port || run->has_lost_output ? EXIT_UNUSABLE
                 : has_passed(run->document)                ? EXIT_SUCCESS
                                                            : EXIT_FAILED;
    const options *o = run->gate->options;
    bool has_only_saved = status == EXIT_FAILED && o->save_baseline &&
                          json_array_size(problems) == 0 &&
                          o->baseline_count + o->expect_count == 0;
    print_last_line(stdout, run,
                    status == EXIT_SUCCESS ? "PASS"
                    : has_only_saved       ? "SAVED"
                                           : "FAIL");
    return has_only_saved ? EXIT_SUCCESS : status;
}

int command_check(const options *typed)
{
    options completed = *typed, *o = &completed;
    gate g = gate_open(o, true);
    refuse_idle_globs("--require", o->typed_required, g.set);
    AUTO_FREE const test_case **selected = selection_apply(&o->select, g.set);
    AUTO_FREE const test_case **own = selection_shard(&o->select, selected);
    outputs files = open_outputs(o);

    arena memory;
    arena_open(&memory);
    port *p = open_port(&g, &memory, &files);
    check_run run;
    run_check(&run, &g, p, &memory, selected, own);
    port_close(p);
    arena_close(&memory);

    run.has_lost_output = !write_outputs(&files, &run);
    print_summary(stdout, &run);
    int status = conclude(&run);
    check_run_release(&run);
    gate_close(&g);
    return status;
}
