/* Drafts an expectations file: a line for each finding and kind, with few patterns, which together
 * list every deviation and no case that passed. */
#include "harness/check/draft.h"

#include "harness/cases/pattern.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    LONGEST_BRACE = 400, /* Keeps a pattern well inside what the parser takes. */
    MOST_MISSES = 10,    /* After so many cases that no conditions list, a line goes on with ids. */
};

/* A flaky line excuses every cause, which is too much where cases only spoil others. */
static bool needs_flaky_line(const json_t *causes)
{
    return json_object_size(causes) > (json_object_get(causes, "state") != NULL);
}

static bool is_flaky(const check_run *run, const char *id)
{
    const char *glob;
    json_t *causes;
    json_object_foreach (run->flaky, glob, causes)
        if (needs_flaky_line(causes) && fnmatch(glob, id, 0) == 0)
            return true;
    return false;
}

/* NULL if the case needs no line. */
static const char *kind_for(const check_run *run, const json_t *finding)
{
    const char *seen = observed_verdict(finding);
    if (equal(seen, "unsupported"))
        return flag_at(finding, "required") ? "unsupported" : NULL;
    if (equal(seen, "pass") || equal(seen, "missing"))
        return NULL;
    const char *kind = kind_for_failure(finding);
    if (!equal(kind, "broken") && is_flaky(run, text_at(finding, "id")))
        return NULL;
    return has_cause(finding, "state") ? NULL : kind; /* A line for its family lists that. */
}

/* Takes the pattern, and keeps it unless it matches a case that is barred. */
static bool try_pattern(const line_draft *d, char *pattern)
{
    bool sound = true;
    for (size_t i = 0; sound && i < d->run->count; i++)
        sound = !d->is_barred[i] || !pattern_matches(pattern, d->run->cases[i]);
    for (size_t i = 0; sound && i < d->run->count; i++)
        d->open[i] = d->open[i] && !pattern_matches(pattern, d->run->cases[i]);
    if (sound)
        json_array_append_new(d->patterns, json_string(pattern));
    free(pattern);
    return sound;
}

/* From the widest pattern to the id itself, which is operation/clause/dtype/what. */
static void cover_case(const line_draft *d, const test_case *t, const char *group)
{
    const char *what = strrchr(t->id, '/'), *dtype = memrchr(t->id, '/', (size_t)(what - t->id));
    if (try_pattern(d, format("+%s", group)) || try_pattern(d, format("%s", t->clause)))
        return;
    if (dtype) {
        int family = (int)(dtype - t->id), width = (int)(what - dtype);
        if (try_pattern(d, format("%.*s/*", family, t->id)) ||
            try_pattern(d, format("%s/*%.*s/*", t->operation, width, dtype)) ||
            try_pattern(d, format("%.*s/*", family + width, t->id)))
            return;
        for (const char *end = what; (end = strchr(end + 1, '-'));)
            if (try_pattern(d, format("%.*s/*%.*s*", family, t->id, (int)(end + 1 - what), what)))
                return;
        if (try_pattern(d, format("%.*s/*%s", family, t->id, what)))
            return;
    }
    try_pattern(d, format("%s", t->id));
}

/* Joins patterns that differ only in their `part`-th part between slashes: a/{b,c}/d. */
static json_t *join_with_braces(json_t *patterns, int part)
{
    json_t *joined = json_array(), *places = json_object();
    FOR_EACH (each, patterns) {
        const char *pattern = text_of(each), *start = pattern;
        for (int i = 0; i < part && start; i++)
            start = strchr(start, '/') ? strchr(start, '/') + 1 : NULL;
        int head = start ? (int)(start - pattern) : 0,
            length = start ? (int)strcspn(start, "/") : 0;
        char *frame = format("%.*s %s", head, pattern, pattern + head + length);
        const json_t *place = start && strchr(pattern, '/') ? json_object_get(places, frame) : NULL;
        const char *earlier = text_of(json_array_get(joined, (size_t)json_integer_value(place)));
        if (place && strlen(earlier) < LONGEST_BRACE) {
            const char *choices = earlier + head + (earlier[head] == '{');
            json_array_set_new(joined, (size_t)json_integer_value(place),
                               formatted("%.*s{%.*s,%.*s}%s", head, pattern,
                                         (int)strcspn(choices, "}/"), choices, length, start,
                                         start + length));
        } else {
            json_object_set_new(places, frame, json_integer((json_int_t)json_array_size(joined)));
            json_array_append(joined, each);
        }
        free(frame);
    }
    json_decref(places);
    json_decref(patterns);
    return joined;
}

/* Takes both lists. */
static void print_line(FILE *stream, const char *kind, json_t *all, json_t *patterns,
                       const char *message)
{
    for (int part = 3; part >= 0; part--)
        patterns = join_with_braces(patterns, part);
    fputs(kind, stream);
    json_array_extend(all, patterns);
    FOR_EACH (pattern, all)
        fprintf(stream, " %s", text_of(pattern));
    fprintf(stream, ": not yet explained (%.*s)\n", (int)strcspn(message, "\n"), message);
    json_decref(patterns);
    json_decref(all);
}

/* `kinds` has each case's, and loses those that this line takes. */
static void print_group(FILE *stream, const check_run *run, size_t first, const char *kinds[],
                        const bool may_pass[])
{
    const json_t *example = json_array_get(run->entries, first);
    const char *kind = kinds[first], *group = text_at(example, "group");
    line_draft d = {run, allocate(run->count, sizeof(bool)), allocate(run->count, sizeof(bool)),
                    json_array(), json_array()};
    const json_t *explained_by = run->explanations[first].finding;
    size_t count = 0;
    FOR_EACH (finding, run->entries) {
        size_t i = finding_index;
        d.open[i] = kinds[i] && equal(kinds[i], kind) && equal(text_at(finding, "group"), group) &&
                    run->explanations[i].finding == explained_by;
        d.is_barred[i] = !d.open[i] && (may_pass[i] || equal(kind, "flaky"));
        kinds[i] = d.open[i] ? NULL : kinds[i];
        count += d.open[i];
        example = d.open[i] && is_better_example(finding, example) ? finding : example;
    }
    if (json_object_get(example, "breaks")) {
        json_array_append_new(d.patterns, json_string(group));
        memset(d.open, false, run->count * sizeof *d.open);
    }
    for (size_t i = 0, misses = 0; i < run->count && misses < MOST_MISSES; i++)
        misses += d.open[i] && !cover_by_conditions(&d, i);
    for (size_t i = 0; i < run->count; i++)
        if (d.open[i])
            cover_case(&d, run->cases[i], group);
    fprintf(stream, "\n# %s: %zu case%s, such as %s\n", group, count, plural(count),
            text_at(example, "id"));
    print_line(stream, kind, d.by_conditions, d.patterns, text_at(example, "message"));
    free(d.open);
    free(d.is_barred);
}

/* One line for each set of causes. */
static void print_flaky_lines(FILE *stream, const check_run *run)
{
    json_t *by_causes = json_object(), *globs = sorted_keys(run->flaky), *patterns;
    FOR_EACH (glob, globs) {
        json_t *names = sorted_keys(json_object_get(run->flaky, text_of(glob)));
        json_t *causes = joined(names, ", ");
        json_array_append(member_or(by_causes, text_of(causes), json_array()), glob);
        json_decref(causes);
        json_decref(names);
    }
    const char *causes;
    json_object_foreach (by_causes, causes, patterns) {
        bool only_spoils = equal(causes, "state");
        fputs(only_spoils ? "\n# Some of these make later cases fail.\n"
                          : "\n# Some of these had different verdicts when they were repeated.\n",
              stream);
        print_line(stream, only_spoils ? "spoils" : "flaky", json_array(), json_incref(patterns),
                   causes);
    }
    json_decref(globs);
    json_decref(by_causes);
}

void print_draft(FILE *stream, const check_run *run)
{
    fputs("# A draft, which fits the cases that were run. Give each line its real reason, and "
          "change\n"
          "# \"bug\" to \"differs\" where the deviation is on purpose.\n",
          stream);
    fprintf(stream, "edition %d\n", (int)integer_at(run->document, "edition"));
    const char *version = text_at(run->document, "port_version");
    version += strspn(version, " \t\n");
    if (*version)
        fprintf(stream, "version %.*s\n", (int)strcspn(version, "\n"), version);
    const char **kinds = allocate(run->count, sizeof *kinds);
    bool *may_pass = allocate(run->count, sizeof *may_pass);
    FOR_EACH (finding, run->entries) {
        const char *kind = kinds[finding_index] = kind_for(run, finding);
        may_pass[finding_index] = equal(observed_verdict(finding), "pass") ||
                                  is_flaky(run, text_at(finding, "id")) ||
                                  (kind && equal(kind, "flaky"));
    }
    for (size_t i = 0; i < run->count; i++)
        if (kinds[i])
            print_group(stream, run, i, kinds, may_pass);
    print_flaky_lines(stream, run);
    free(may_pass);
    free(kinds);
}
