/* What `check` prints: one finding for each clause, then a table of verdicts. */
#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"

enum {
    MOST_OTHERS = 3
};

/* {operation: verdict}, where all its cases have that one, and it is unsupported or missing. */
static json_t *lacking_operations(const check_run *run)
{
    json_t *verdicts = json_object(), *lacking = json_object(), *verdict;
    FOR_EACH (finding, run->findings) {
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

/* {clause: {verdict: [findings, the best first]}} */
static json_t *gather_failures(const check_run *run, const json_t *lacking)
{
    json_t *groups = json_object();
    FOR_EACH (finding, run->findings) {
        if (!fails_run(finding) || json_object_get(lacking, text_at(finding, "op")))
            continue;
        json_t *group = member_or(groups, text_at(finding, "group"), json_object());
        json_t *list = member_or(group, text_at(finding, "verdict"), json_array());
        size_t at = 0;
        while (at < json_array_size(list) && at <= MOST_OTHERS &&
               !is_better_example(finding, json_array_get(list, at)))
            at++;
        json_array_insert(list, at, finding);
    }
    return groups;
}

static void print_group(FILE *stream, const char *name, const json_t *clause, json_t *by_verdict)
{
    fprintf(stream, "%s (%s)\n", name, text_at(clause, "level"));
    print_wrapped(stream, "  ", text_at(clause, "text"));
    const char *verdict;
    json_t *list;
    json_object_foreach (by_verdict, verdict, list) {
        size_t others = json_array_size(list) - 1;
        fprintf(stream, "  %s: %s\n", verdict, text_at(json_array_get(list, 0), "id"));
        print_finding(stream, "    ", json_array_get(list, 0));
        for (size_t i = 1; i <= others && i <= MOST_OTHERS; i++)
            fprintf(stream, "    also      %s\n", text_at(json_array_get(list, i), "id"));
        if (others > MOST_OTHERS)
            fprintf(stream, "    and %zu more\n", others - MOST_OTHERS);
    }
    fputc('\n', stream);
}

static void print_failures(FILE *stream, const check_run *run, const json_t *lacking)
{
    json_t *groups = gather_failures(run, lacking),
           *clauses = json_object_get(run->document, "clauses");
    for (const char *const *level = level_names; *level; level++) {
        const char *name;
        json_t *group;
        json_object_foreach (groups, name, group) {
            const json_t *clause = json_object_get(clauses, name);
            if (larger(0, find_name(level_names, text_at(clause, "level"))) == level - level_names)
                print_group(stream, name, clause, group);
        }
    }
    json_decref(groups);
    FOR_EACH (finding, run->findings) {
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
    FOR_EACH (finding, run->findings) {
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
        fprintf(stream, "Left out: %lld %s %s.\n", json_integer_value(count),
                json_integer_value(count) == 1 ? "case that needs" : "cases that need",
                equal(need, "memory") ? "more than --memory allows, or the system gives" : need);
    print_baseline_tally(stream, run);
    json_decref(lacking);
}
