#include "harness/base/cleanup.h"
#include "harness/base/output.h"
#include "harness/check/answer.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"
#include "harness/command/commands.h"
#include "harness/command/edition.h"

#include <stdlib.h>
#include <unistd.h>

/* The baselines, and then the expectations if there are any. */
static stored_text *read_stored_files(const options *o, size_t *count)
{
    stored_text *files = allocate(o->baseline_count + 1, sizeof *files);
    for (*count = 0; *count < o->baseline_count; ++*count)
        files[*count] = (stored_text){o->baselines[*count], baseline_read(o->baselines[*count])};
    if (o->expect)
        files[(*count)++] = (stored_text){o->expect, expectations_read(o->expect)};
    return files;
}

static baseline *load_baselines(const options *o, const stored_text files[], const case_set *set)
{
    baseline *b = baseline_create();
    problem p;
    for (size_t i = 0; i < o->baseline_count; i++)
        if (!baseline_parse(b, files[i].text, set, o->golden != NULL, &p))
            die("%s, %s", files[i].path, p.text);
    b->options_differ = b->options && !json_equal(b->options, o->port.options);
    if (b->options_differ && o->updates_baseline)
        die("%s was saved with other port options, so this run cannot update it; save a new one",
            o->save_baseline);
    return b;
}

/* Other shards may update the file too, so it is read again under a lock. */
static void save_baseline(output_file *file, const check_run *run)
{
    const options *o = run->gate->options;
    baseline *b = baseline_create();
    int lock = output_lock(file);
    char *text = o->updates_baseline ? baseline_read(o->save_baseline) : NULL;
    problem p;
    if (text && !baseline_parse(b, text, NULL, true, &p))
        die("%s, %s", o->save_baseline, p.text);
    baseline_update(b, run->document, run->flaky);
    baseline_print(file->stream, b);
    output_commit(file);
    close(lock);
    free(text);
    baseline_free(b);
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

/* Where both streams go to one place, the answer still comes last. */
static int conclude(const check_run *run)
{
    json_t *problems = problems_of(run->document);
    fflush(stdout);
    FOR_EACH (each, problems)
        if (!equal(text_at(each, "kind"), "expectations")) /* Those are in the summary. */
            note("%s", text_at(each, "message"));
    json_decref(problems);
    int status = run->has_lost_port          ? EXIT_UNUSABLE
                 : has_passed(run->document) ? EXIT_SUCCESS
                                             : EXIT_FAILED;
    print_last_line(stdout, run, status == EXIT_SUCCESS);
    return status;
}

int command_check(const options *o, const operation_table *table)
{
    output_file *json = output_open(o->json), *junit = output_open(o->junit),
                *draft = output_open(o->draft), *baseline_file = output_open(o->save_baseline);
    size_t file_count;
    stored_text *files = read_stored_files(o, &file_count);
    case_set *set = case_set_load(o->golden, edition_for(o, files, file_count), table);
    refuse_idle_globs("--require", o->typed_required, set);
    const test_case **selected = selection_apply(&o->select, set);
    for (const test_case **t = selected; o->expect && *t; t++)
        case_set_read(set, *t); /* Patterns ask for their conditions. */
    gate g = {o, expectations_load(o->expect, files[o->baseline_count].text, set),
              load_baselines(o, files, set)};
    while (file_count > 0)
        free(files[--file_count].text);
    free(files);

    check_run run = run_check(&g, set, selected, draft || baseline_file);
    if (json)
        add_reproductions(&run, set);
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
