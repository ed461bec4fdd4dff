/* What `check` prints: the findings, then a table of verdicts. */
#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"
#include "harness/command/scope.h"

enum {
    MOST_OTHERS = 3
};

/* {operation: verdict}, where all its cases have that one, and it is unsupported or missing. */
static json_t *lacking_operations(const check_run *run)
{
    json_t *verdicts = json_object(), *lacking = json_object(), *verdict;
    FOR_EACH (finding, run->entries) {
        const char *operation = text_at(finding, "op");
        const char *own = has_verdict(finding, "missing")        ? "Missing"
                          : !has_verdict(finding, "unsupported") ? ""
                          : fails_run(finding)                   ? "Unsupported, but required"
                                                                 : "Unsupported";
        if (!equal(text_of(member_or(verdicts, operation, json_string(own))), own))
            json_object_set_new(verdicts, operation, json_string(""));
    }
    const char *operation;
    json_object_foreach (verdicts, operation, verdict)
        if (*text_of(verdict))
            json_object_set(lacking, operation, verdict);
    json_decref(verdicts);
    return lacking;
}

static void print_lacking(FILE *stream, json_t *lacking)
{
    json_t *by_verdict = json_object(), *value;
    const char *key;
    json_object_foreach (lacking, key, value)
        json_array_append_new(member_or(by_verdict, text_of(value), json_array()),
                              json_string(key));
    json_object_foreach (by_verdict, key, value) {
        json_t *operations = joined(value, ", ");
        fprintf(stream, "%s: all of %s.\n", key, text_of(operations));
        json_decref(operations);
    }
    json_decref(by_verdict);
}

/* `ids` has those of some entries, the one to show first. */
static void print_examples(FILE *stream, const json_t *entries, const json_t *ids)
{
    const json_t *first = json_object_get(entries, text_of(json_array_get(ids, 0)));
    size_t others = json_array_size(ids) - 1;
    fprintf(stream, "  %s: %s\n", text_at(first, "verdict"), text_at(first, "id"));
    print_finding(stream, "    ", first);
    for (size_t i = 1; i <= others && i <= MOST_OTHERS; i++)
        fprintf(stream, "    also      %s\n", text_of(json_array_get(ids, i)));
    if (others > MOST_OTHERS)
        fprintf(stream, "    and %zu more\n", others - MOST_OTHERS);
    fputc('\n', stream);
}

static void print_clause(FILE *stream, const check_run *run, const char *name)
{
    const json_t *clause = json_object_get(json_object_get(run->document, "clauses"), name);
    fprintf(stream, "%s (%s)\n", name, level_names[level_of_clause(run, name)]);
    print_wrapped(stream, "  ", text_at(clause, "text"));
}

/* What fails the run although the port did no wrong, by clause and verdict. */
static void print_other_verdicts(FILE *stream, const check_run *run, const json_t *entries,
                                 const json_t *lacking)
{
    json_t *groups = json_object(), *by_verdict, *ids;
    FOR_EACH (entry, run->entries) {
        if (fails_run(entry) && !is_failure(entry) &&
            !json_object_get(lacking, text_at(entry, "op"))) {
            by_verdict = member_or(groups, text_at(entry, "group"), json_object());
            json_array_append(member_or(by_verdict, text_at(entry, "verdict"), json_array()),
                              json_object_get(entry, "id"));
        }
    }
    const char *clause, *verdict;
    json_object_foreach (groups, clause, by_verdict) {
        print_clause(stream, run, clause);
        json_object_foreach (by_verdict, verdict, ids)
            print_examples(stream, entries, ids);
    }
    json_decref(groups);
}

static void print_failures(FILE *stream, const check_run *run, const json_t *lacking)
{
    json_t *entries = entries_by_id(run->document);
    FOR_EACH (finding, json_object_get(run->document, "findings")) {
        json_t *extent = describe_extent(finding);
        print_clause(stream, run, text_at(finding, "clause"));
        print_wrapped(stream, "  ", text_of(extent));
        print_examples(stream, entries, json_object_get(finding, "cases"));
        json_decref(extent);
    }
    print_other_verdicts(stream, run, entries, lacking);
    json_decref(entries);
    FOR_EACH (finding, run->entries) {
        json_t *warning = stall_warning(finding);
        if (warning)
            fprintf(stream, "warning: %s\n\n", text_of(warning));
        json_decref(warning);
    }
    json_t *problems = problems_of(run->document);
    FOR_EACH (each, problems)
        if (equal(text_at(each, "kind"), "expectations"))
            fprintf(stream, "%s\n\n", text_at(each, "message"));
    json_decref(problems);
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

static void print_table(FILE *stream, const check_run *run, const json_t *lacking)
{
    json_t *operations = json_object(), *totals = json_object(), *levels;
    FOR_EACH (finding, run->entries) {
        levels = member_or(operations, text_at(finding, "op"), json_object());
        add_to_count(member_or(levels, text_at(finding, "level"), json_object()),
                     text_at(finding, "verdict"), 1);
        add_to_count(totals, text_at(finding, "verdict"), 1);
    }
    print_row(stream, "operation", "level", NULL, totals);
    const char *operation;
    json_object_foreach (operations, operation, levels)
        for (const char *const *level = level_names; *level; level++)
            if (json_object_get(levels, *level) && !json_object_get(lacking, operation))
                print_row(stream, operation, *level, json_object_get(levels, *level), totals);
    print_row(stream, "total", "", totals, totals);
    json_decref(operations);
    json_decref(totals);
}

static void print_left_out(FILE *stream, const char *need, size_t count)
{
    if (equal(need, "OPERATIONS"))
        print_later_operations_left_out(stream, count, "case");
    else
        fprintf(stream, "Left out: %zu %s %s.\n", count,
                count == 1 ? "case that needs" : "cases that need",
                equal(need, "memory") ? "more than --memory allows, or the system gives" : need);
}

void print_summary(FILE *stream, const check_run *run)
{
    json_t *lacking = lacking_operations(run), *count;
    print_failures(stream, run, lacking);
    print_baseline_news(stream, run);
    const char *version = text_at(run->document, "port_version"), *need;
    fprintf(stream, "%s%s%s%s%s, %.1f s\n", text_at(run->document, "port"), *version ? ": " : "",
            version, flag_at(run->document, "emulated") ? " (emulated)" : "",
            flag_at(run->document, "partial") ? " (partial)" : "",
            number_at(run->document, "seconds"));
    print_table(stream, run, lacking);
    print_lacking(stream, lacking);
    json_object_foreach (json_object_get(run->document, "left_out"), need, count)
        print_left_out(stream, need, (size_t)json_integer_value(count));
    const options *o = run->gate->options;
    if (o->select.quick)
        fputs("This was the quick subset. A whole run finds more.\n", stream);
    if (!o->golden && !o->edition && integer_at(run->document, "edition") < NEWEST_EDITION)
        fprintf(stream, "This run is pinned to edition %d of the cases. --edition %d has more.\n",
                (int)integer_at(run->document, "edition"), NEWEST_EDITION);
    json_t *other_version = version_note(run->document);
    if (other_version)
        fprintf(stream, "Note: %s\n", text_of(other_version));
    json_decref(other_version);
    print_baseline_tally(stream, run);
    print_flaky_patterns(stream, run);
    json_decref(lacking);
}
