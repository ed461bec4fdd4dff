/* What `check` prints about a baseline, beside the failures. */
#include "harness/check/run.h"

#include <fnmatch.h>

enum {
    MOST_IDS = 5,
    MOST_GROUPS = 20,
};

void print_baseline_news(FILE *stream, const check_run *run)
{
    json_auto_t *groups = json_object();
    json_t *ids;
    for (const ruling *r = run->rulings; r < run->rulings + run->count; r++)
        if (r->change == CHANGE_FIXED)
            json_array_append_new(member_or(groups, r->test->clause, json_array()),
                                  json_string(r->test->id));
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
}

size_t count_changes(const check_run *run, baseline_change wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++)
        count += run->rulings[i].change == wanted;
    return count;
}

void print_baseline_tally(FILE *stream, const check_run *run)
{
    static const char *const words[CHANGE_COUNT] = {
        "",      "newly failing",   "changed",         "no longer judged",
        "fixed", "newly supported", "excused as flaky"};
    const json_t *about = json_object_get(run->document, "baseline");
    if (!about)
        return;
    print_baseline_context(stream, run->gate->baseline, run->document);
    fputs("Against the baseline:", stream);
    int kinds = 0;
    for (baseline_change each = CHANGE_NEW; each < CHANGE_COUNT; each++)
        if (count_changes(run, each) > 0)
            fprintf(stream, "%s %zu %s", kinds++ ? "," : "", count_changes(run, each), words[each]);
    fputs(kinds ? ".\n" : " no change.\n", stream);
    size_t unrecorded = (size_t)integer_at(about, "unrecorded");
    if (unrecorded > 0)
        fprintf(stream,
                "It lacks %zu case%s of this run, where a failure that is not expected counts as "
                "new.\n",
                unrecorded, plural(unrecorded));
}

void print_flaky_patterns(FILE *stream, const check_run *run)
{
    json_auto_t *globs = sorted_keys(run->flaky);
    if (json_array_size(globs) > 0)
        fputs("Verdicts vary in these, so those causes of failure are excused there:\n", stream);
    FOR_EACH (glob, globs) {
        size_t count = 0;
        for (size_t i = 0; i < run->count; i++)
            count += fnmatch(text_of(glob), run->rulings[i].test->id, 0) == 0;
        json_auto_t *causes =
            causes_as_text((cause_set)integer_at(run->flaky, text_of(glob)), ", ");
        fprintf(stream, "  %s, %zu case%s: %s\n", text_of(glob), count, plural(count),
                text_of(causes));
    }
}
