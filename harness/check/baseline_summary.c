/* What `check` prints about a baseline, beside the failures. */
#include "harness/check/run.h"

#include <fnmatch.h>

enum {
    MOST_IDS = 5,
    MOST_GROUPS = 20,
};

void print_baseline_news(FILE *stream, const check_run *run)
{
    json_t *groups = json_object(), *ids;
    FOR_EACH (finding, run->entries)
        if (equal(change_in(finding), "fixed"))
            json_array_append(member_or(groups, text_at(finding, "clause"), json_array()),
                              json_object_get(finding, "id"));
    if (json_object_size(groups) > 0)
        fputs("Fixed since the baseline\n", stream);
    const char *name;
    size_t printed = 0;
    json_object_foreach (groups, name, ids) {
        if (printed++ == MOST_GROUPS) {
            fprintf(stream, "  and %zu more groups\n", json_object_size(groups) - MOST_GROUPS);
            break;
        }
        size_t count = json_array_size(ids);
        fprintf(stream, "  %s: %zu case%s\n", name, count, plural(count));
        for (size_t i = 0; i < count && i < MOST_IDS; i++)
            fprintf(stream, "    %s\n", text_of(json_array_get(ids, i)));
        if (count > MOST_IDS)
            fprintf(stream, "    and %zu more\n", count - MOST_IDS);
    }
    if (json_object_size(groups) > 0)
        fputc('\n', stream);
    json_decref(groups);
}

void print_baseline_tally(FILE *stream, const check_run *run)
{
    static const char *const changes[][2] = {
        {"new", "newly failing"}, {"changed", "changed"},        {"lost", "no longer judged"},
        {"fixed", "fixed"},       {"gained", "newly supported"}, {"flaky", "excused as flaky"}};
    const json_t *about = json_object_get(run->document, "baseline");
    if (!about)
        return;
    json_t *counts = json_object(), *parts = json_array();
    FOR_EACH (finding, run->entries)
        add_to_count(counts, change_in(finding), 1);
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (integer_at(counts, changes[i][0]) > 0)
            json_array_append_new(
                parts,
                formatted("%lld %s", (long long)integer_at(counts, changes[i][0]), changes[i][1]));
    json_t *text = joined(parts, ", ");
    fprintf(stream, "Against the baseline: %s.\n", *text_of(text) ? text_of(text) : "no change");
    size_t unrecorded = (size_t)integer_at(about, "unrecorded");
    if (unrecorded > 0)
        fprintf(stream,
                "It lacks %zu case%s of this run, where a failure that is not expected counts as "
                "new.\n",
                unrecorded, plural(unrecorded));
    json_decref(text);
    json_decref(parts);
    json_decref(counts);
}

void print_flaky_patterns(FILE *stream, const check_run *run)
{
    json_t *globs = sorted_keys(run->flaky);
    if (json_array_size(globs) > 0)
        fputs("Verdicts vary in these, so those causes of failure are excused there:\n", stream);
    FOR_EACH (glob, globs) {
        size_t count = 0;
        for (size_t i = 0; i < run->count; i++)
            count += fnmatch(text_of(glob), run->cases[i]->id, 0) == 0;
        json_t *names = sorted_keys(json_object_get(run->flaky, text_of(glob))),
               *causes = joined(names, ", ");
        fprintf(stream, "  %s, %zu case%s: %s\n", text_of(glob), count, plural(count),
                text_of(causes));
        json_decref(causes);
        json_decref(names);
    }
    json_decref(globs);
}
