/* The line that ends a check: the answer, and what to do next. */
#include "harness/base/cleanup.h"
#include "harness/base/text.h"
#include "harness/check/answer.h"
#include "harness/check/deviations.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"

static void print_option(FILE *stream, const char *option, const char *file)
{
    fputs(option, stream);
    print_shell_word(stream, file);
}

static bool any_fails_as(const check_run *run, const char *verdict)
{
    FOR_EACH (entry, run->entries)
        if (has_verdict(entry, verdict) && fails_run(entry))
            return true;
    return false;
}

static void advise_after_pass(FILE *stream, const check_run *run)
{
    const options *o = run->gate->options;
    json_auto_t *narrowings = narrowings_of(run->document);
    if (o->save_baseline)
        print_option(stream, "commit the file, and check with --baseline", o->save_baseline);
    else if (count_changes(run, CHANGE_FIXED) > 0)
        fputs("record what was fixed, with --save-baseline", stream);
    else if (o->select.shard_count > 1)
        fputs("run the other shards, and join them with `opconform report`", stream);
    else if (lists_text(narrowings, "filtered"))
        fputs("check the cases that were filtered out", stream);
    else if (o->select.quick)
        fputs("check every case, without --quick", stream);
    else if (has_suffix(o->operands[0], ".h5"))
        fputs("save the results again when the implementation changes", stream);
    else
        fputs("try random calls, with `opconform fuzz`", stream);
}

/* What the baseline does not accept can be saved in it, but only with its own port options. */
static void advise_on_saving(FILE *stream, const gate *g, const char *mending)
{
    fprintf(stream, "%s, or %s", mending,
            json_equal(g->baseline->options, g->options->port.options)
                ? "accept that by adding --save-baseline"
                : "save a baseline of its own for these port options");
}

static void advise_on_findings(FILE *stream, const check_run *run, size_t core)
{
    const options *o = run->gate->options;
    if (o->save_baseline) {
        print_option(stream, "they are recorded, so check with --baseline", o->save_baseline);
    } else if (o->draft) {
        fputs("give each line of the draft its reason, and check with --expect", stream);
    } else if (o->baseline_count > 0) {
        advise_on_saving(stream, run->gate, "fix them");
    } else if (o->expect_count > 0) {
        print_option(stream, "fix them, or list them in", o->expects[o->expect_count - 1]);
    } else if (core == 0) {
        fputs("look for bugs alone with --level core, or accept these with --save-baseline FILE",
              stream);
    } else if (!o->json) {
        fputs("add --json run.json, and `opconform report run.json -o report` shows each", stream);
    } else {
        print_option(stream, "`opconform report", o->json);
        fputs(" -o report` shows each", stream);
    }
}

static bool names_a_kernel(const check_run *run)
{
    const declaration *d = run->count ? run->rulings[0].test->declaration : NULL;
    const json_t *kernel = d ? json_object_get(d->json, "kernel") : NULL;
    return kernel && !json_is_false(kernel);
}

static void advise_after_failure(FILE *stream, const check_run *run)
{
    const options *o = run->gate->options;
    json_auto_t *findings = findings_of(run->document),
                *other_version = version_note(run->document);
    if (run->has_lost_port)
        fputs("find out why the port no longer starts, with --verbose", stream);
    else if (run->has_lost_output)
        fputs("run it again, since a file could not be written", stream);
    else if (flag_at(run->document, "partial"))
        fputs(interruption() ? "run it again, to the end" : "fix these, or raise --max-failures",
              stream);
    else if (o->port.operations && json_array_size(json_object_get(run->document, "unjudged")) > 0)
        fputs("give each a kernel= for this port, or a function of its name in the port; or leave "
              "it out with "
              "--exclude",
              stream);
    else if (has_judged_nothing(run->document) && !o->port.operations && names_a_kernel(run))
        fputs("add --operations, with the file that names the kernels", stream);
    else if (has_judged_nothing(run->document))
        fputs("mend what the lines above name, or select other cases", stream);
    else if (json_array_size(json_object_get(run->document, "unjudged")) > 0)
        fputs("look at the function's name and at DTYPES, or take it out of OPERATIONS", stream);
    else if (other_version && !o->draft && !o->save_baseline)
        fputs("install the version that the expectations were made for, or make new ones with "
              "--draft FILE",
              stream);
    else if (json_array_size(findings) > 0)
        advise_on_findings(stream, run, count_at_level(findings, LEVEL_CORE));
    else if (any_fails_as(run, "missing"))
        fputs("add the missing cases to the results file", stream);
    else if (any_fails_as(run, "unsupported") && count_changes(run, CHANGE_LOST) == 0)
        fputs("support those cases, or stop requiring them", stream);
    else if (any_fails_as(run, "unsupported"))
        advise_on_saving(stream, run->gate, "get those cases judged again");
    else
        fputs("take what no longer holds out of the expectations", stream);
}

void print_last_line(FILE *stream, const check_run *run, const char *word)
{
    const selection *select = &run->gate->options->select;
    json_auto_t *answer = describe_answer(run->document),
                *narrowings = narrowings_of(run->document);
    if (select->shard_count > 1)
        json_array_append_new(narrowings,
                              formatted("shard %d/%d", select->shard, select->shard_count));
    json_auto_t *scope = joined(narrowings, ", ");
    text_builder text;
    FILE *line = text_begin(&text);
    fprintf(line, "%s%s%s%s: %s. Next: ", word, *text_of(scope) ? " (" : "", text_of(scope),
            *text_of(scope) ? ")" : "", text_of(answer));
    (equal(word, "PASS") ? advise_after_pass : advise_after_failure)(line, run);
    json_auto_t *whole = text_end(&text);
    for (const char *c = text_of(whole); *c; c++)
        fputc(*c == '\n' ? '?' : *c, stream); /* A file's name may hold one. */
    fputs(".\n", stream);
}
