/* What `check` prints: one finding for each clause, then a table of verdicts. */
#include "harness/base/text.h"
#include "harness/check/run.h"

enum {
    MOST_OTHERS = 3
};

/* {clause: {verdict: [findings, the best first]}} */
static json_t *gather_failures(const check_run *run)
{
    json_t *groups = json_object();
    FOR_EACH (finding, run->findings) {
        if (!fails_run(finding))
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

static void print_failures(FILE *stream, const check_run *run)
{
    json_t *groups = gather_failures(run), *clauses = json_object_get(run->document, "clauses");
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
    FOR_EACH (finding, run->findings)
        if (json_object_get(finding, "unconfirmed"))
            fprintf(stream, "warning: %s failed once, and could not be made to again: %s\n\n",
                    text_at(finding, "id"),
                    text_at(json_object_get(finding, "unconfirmed"), "message"));
    FOR_EACH (message, json_object_get(run->document, "unmatched"))
        fprintf(stream, "%s, %s\n\n", run->options->expect, text_of(message));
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

static void print_table(FILE *stream, const check_run *run)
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
            if (json_object_get(levels, *level))
                print_row(stream, operation, *level, json_object_get(levels, *level), totals);
    print_row(stream, "total", "", totals, totals);
    json_decref(operations);
    json_decref(totals);
}

void print_summary(FILE *stream, const check_run *run)
{
    print_failures(stream, run);
    const char *version = text_at(run->document, "port_version"), *need;
    fprintf(stream, "%s%s%s%s, %.1f s\n", text_at(run->document, "port"), *version ? ": " : "",
            version, flag_at(run->document, "emulated") ? " (emulated)" : "",
            number_at(run->document, "seconds"));
    print_table(stream, run);
    json_t *count;
    json_object_foreach (json_object_get(run->document, "left_out"), need, count)
        fprintf(stream, "Left out: %lld cases that need %s.\n", json_integer_value(count),
                equal(need, "memory") ? "more than --memory allows" : need);
}
