/* What `check` prints: the findings, a table of verdicts, and a line for each finding. */
#include "harness/base/text.h"
#include "harness/check/answer.h"
#include "harness/check/deviations.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"
#include "harness/command/claims.h"

enum {
    MOST_OTHERS = 3,
    FEW_FINDINGS = 3, /* So many are all shown in full. */
    MOST_ROWS = 9,    /* A longer table adds up the operations. */
    MOST_REASONS = 5,
};

/* {operation: verdict}, where all its cases have that one, and it is unsupported or missing. */
static json_t *lacking_operations(const check_run *run)
{
    json_auto_t *verdicts = json_object();
    json_t *lacking = json_object(), *verdict;
    FOR_EACH (entry, run->entries) {
        const char *operation = text_at(entry, "op");
        const char *own = has_verdict(entry, "missing")        ? "Missing"
                          : !has_verdict(entry, "unsupported") ? ""
                          : fails_run(entry)                   ? "Unsupported, but required"
                                                               : "Unsupported";
        if (!equal(text_of(member_or(verdicts, operation, json_string(own))), own))
            json_object_set_new(verdicts, operation, json_string(""));
    }
    const char *operation;
    json_object_foreach (verdicts, operation, verdict)
        if (*text_of(verdict))
            json_object_set(lacking, operation, verdict);
    return lacking;
}

static void print_lacking(FILE *stream, json_t *lacking)
{
    json_auto_t *by_verdict = json_object();
    json_t *value;
    const char *key;
    json_object_foreach (lacking, key, value)
        json_array_append_new(member_or(by_verdict, text_of(value), json_array()),
                              json_string(key));
    json_object_foreach (by_verdict, key, value) {
        json_auto_t *operations = joined(value, ", ");
        fprintf(stream, "%s: all of %s.\n", key, text_of(operations));
    }
}

static void print_examples(FILE *stream, const json_t *cases, const json_t *first)
{
    size_t others = json_array_size(cases) - 1, printed = 0;
    fprintf(stream, "  %s: %s\n", text_at(first, "verdict"), text_at(first, "id"));
    print_entry(stream, "    ", first);
    FOR_EACH (entry, cases)
        if (entry != first && printed++ < MOST_OTHERS)
            fprintf(stream, "    also      %s\n", text_at(entry, "id"));
    if (others > MOST_OTHERS)
        fprintf(stream, "    and %zu more\n", others - MOST_OTHERS);
    fputc('\n', stream);
}

static void print_clause_text(FILE *stream, const check_run *run, const char *name)
{
    const json_t *clause = json_object_get(json_object_get(run->document, "clauses"), name);
    print_wrapped(stream, "  ", text_at(clause, "text"));
}

/* What fails the run although the port did no wrong, by clause and verdict. */
static void print_other_verdicts(FILE *stream, const check_run *run, const json_t *lacking)
{
    json_auto_t *groups = json_object();
    json_t *by_verdict, *cases;
    FOR_EACH (entry, run->entries) {
        if (fails_run(entry) && !is_failure(entry) &&
            !json_object_get(lacking, text_at(entry, "op"))) {
            by_verdict = member_or(groups, text_at(entry, "group"), json_object());
            json_array_append(member_or(by_verdict, text_at(entry, "verdict"), json_array()),
                              entry);
        }
    }
    const char *clause, *verdict;
    json_object_foreach (groups, clause, by_verdict) {
        fprintf(stream, "%s (%s)\n", clause, level_names[level_of_clause(run, clause)]);
        print_clause_text(stream, run, clause);
        json_object_foreach (by_verdict, verdict, cases)
            print_examples(stream, cases, json_array_get(cases, 0));
    }
}

static void print_in_full(FILE *stream, const check_run *run, const json_t *finding)
{
    json_auto_t *heading = group_heading(run->document, finding);
    fprintf(stream, "%s\n", text_of(heading));
    print_clause_text(stream, run, text_at(finding, "clause"));
    print_wrapped(stream, "  ", text_at(finding, "extent"));
    print_examples(stream, json_object_get(finding, "cases"), best_example(finding));
}

/* Core findings are bugs, and must not be buried under conventions. Against expectations or a
 * baseline, though, every finding is news. */
static void print_findings(FILE *stream, const check_run *run)
{
    const options *o = run->gate->options;
    json_auto_t *findings = findings_of(run->document);
    bool shows_all = json_array_size(findings) <= FEW_FINDINGS || o->port.verbose ||
                     o->expect_count || o->baseline_count;
    FOR_EACH (finding, findings)
        if (shows_all || integer_at(finding, "level") == LEVEL_CORE)
            print_in_full(stream, run, finding);
}

/* The bugs are last, so that they stay on the screen. */
static void print_closing_lines(FILE *stream, const check_run *run)
{
    json_auto_t *findings = findings_of(run->document);
    size_t count = json_array_size(findings), bugs = count_at_level(findings, LEVEL_CORE);
    for (size_t i = 0; i < count; i++) {
        size_t place = (bugs + i) % count;
        if (place == 0 || place == bugs)
            fputs(place < bugs ? "\nBugs:\n"
                               : "\nAbove the core level, where a port may differ on purpose "
                                 "(--verbose shows these in full):\n",
                  stream);
        json_auto_t *sentence = group_sentence(json_array_get(findings, place));
        const char *known = text_at(json_array_get(findings, place), "known");
        fprintf(stream, "  %s\n", text_of(sentence));
        if (*known)
            fprintf(stream, "      In deviations.md: %s\n", known);
    }
    fputs(count ? "\n" : "", stream);
}

static void print_failures(FILE *stream, const check_run *run, const json_t *lacking)
{
    print_findings(stream, run);
    print_other_verdicts(stream, run, lacking);
    FOR_EACH (entry, run->entries) {
        json_auto_t *warning = stall_warning(entry);
        if (warning)
            fprintf(stream, "warning: %s\n\n", text_of(warning));
    }
    json_auto_t *problems = problems_of(run->document);
    FOR_EACH (each, problems)
        if (equal(text_at(each, "kind"), "expectations"))
            fprintf(stream, "%s\n\n", text_at(each, "message"));
}

/* A column is shown if any case has its verdict, and pass and fail always are. */
static void print_row(FILE *stream, const char *operation, const char *level, const json_t *counts,
                      const json_t *totals)
{
    fprintf(stream, "%-18s %-7s", operation, level);
    for (const char *const *verdict = verdict_names; *verdict; verdict++) {
        int width = (int)larger(6, (int64_t)strlen(*verdict)) + 2;
        if (verdict - verdict_names >= 2 && integer_at(totals, *verdict) == 0)
            continue;
        if (counts)
            fprintf(stream, "%*lld", width, (long long)integer_at(counts, *verdict));
        else
            fprintf(stream, "%*s", width, *verdict);
    }
    fputc('\n', stream);
}

/* {operation: {level: {verdict: count}}}. With `adds_up`, the one operation is "all". */
static json_t *count_verdicts(const check_run *run, const json_t *lacking, bool adds_up)
{
    json_t *operations = json_object();
    FOR_EACH (entry, run->entries) {
        if (!adds_up && json_object_get(lacking, text_at(entry, "op")))
            continue;
        json_t *levels =
            member_or(operations, adds_up ? "all" : text_at(entry, "op"), json_object());
        add_to_count(member_or(levels, text_at(entry, "level"), json_object()),
                     text_at(entry, "verdict"), 1);
    }
    return operations;
}

static void print_table(FILE *stream, const check_run *run, const json_t *lacking)
{
    json_t *operations = count_verdicts(run, lacking, false);
    json_auto_t *totals = json_object();
    json_t *levels;
    const char *operation;
    size_t rows = 0;
    json_object_foreach (operations, operation, levels)
        rows += json_object_size(levels);
    if (rows > MOST_ROWS && !run->gate->options->port.verbose) {
        json_decref(operations);
        operations = count_verdicts(run, lacking, true);
    }
    FOR_EACH (entry, run->entries)
        add_to_count(totals, text_at(entry, "verdict"), 1);
    print_row(stream, "operation", "level", NULL, totals);
    json_object_foreach (operations, operation, levels)
        for (const char *const *level = level_names; *level; level++)
            if (json_object_get(levels, *level))
                print_row(stream, operation, *level, json_object_get(levels, *level), totals);
    print_row(stream, "total", "", totals, totals);
    json_decref(operations);
}

static void print_unsupported_reasons(FILE *stream, const check_run *run)
{
    json_auto_t *reasons = unsupported_reasons(run->document);
    size_t others = 0;
    FOR_EACH (each, reasons) {
        size_t count = (size_t)integer_at(each, "cases");
        if (each_index < MOST_REASONS)
            fprintf(stream, "Unsupported in %zu case%s: %s\n", count, plural(count),
                    text_at(each, "reason"));
        else
            others += count;
    }
    if (others > 0)
        fprintf(stream, "Unsupported in %zu more, for reasons that --json gives.\n", others);
}

static void print_left_out(FILE *stream, const char *need, size_t count)
{
    fprintf(stream, "Left out: %zu %s %s.\n", count,
            count == 1 ? "case that needs" : "cases that need",
            equal(need, "memory") ? "more than --memory allows, or the system gives" : need);
}

void print_summary(FILE *stream, const check_run *run)
{
    json_auto_t *lacking = lacking_operations(run);
    json_t *count;
    print_failures(stream, run, lacking);
    print_baseline_news(stream, run);
    const char *version = text_at(run->document, "port_version"), *need;
    fprintf(stream, "%s%s%s%s%s, %.1f s\n", text_at(run->document, "port"), *version ? ": " : "",
            version, flag_at(run->document, "emulated") ? " (emulated)" : "",
            flag_at(run->document, "partial") ? " (partial)" : "",
            number_at(run->document, "seconds"));
    print_table(stream, run, lacking);
    print_margins(stream, run);
    print_lacking(stream, lacking);
    print_unlisted(stream, text_at(run->document, "port"),
                   json_object_get(run->document, "unlisted"));
    print_unsupported_reasons(stream, run);
    json_object_foreach (json_object_get(run->document, "left_out"), need, count)
        print_left_out(stream, need, (size_t)json_integer_value(count));
    const options *o = run->gate->options;
    if (run->gate->set->catalogue && !o->edition &&
        integer_at(run->document, "edition") < newest_edition())
        fprintf(stream, "This run is pinned to edition %d of the cases. --edition %d has more.\n",
                (int)integer_at(run->document, "edition"), newest_edition());
    print_other_version(stream, run->document);
    print_baseline_tally(stream, run);
    print_flaky_patterns(stream, run);
    print_closing_lines(stream, run);
}
