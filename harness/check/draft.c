/* Drafts an expectations file: a line for each finding and kind, with few patterns, which together
 * list every deviation and no case that passed. */
#include "harness/check/draft.h"

#include "harness/cases/pattern.h"

#include <stdlib.h>

enum {
    LONGEST_BRACE = 400, /* Keeps a pattern well inside what the parser takes. */
    MOST_MISSES = 10,    /* After so many cases that no conditions list, a line goes on with ids. */
};

/* A flaky line excuses every cause, which is too much where cases only spoil others. */
static bool is_flaky(const check_run *run, const ruling *r)
{
    return flaky_causes(run->flaky, r->test->id) & ~(1U << CAUSE_STATE);
}

/* KIND_NONE if the case needs no line. */
static line_kind kind_for(const check_run *run, const ruling *r)
{
    if (!has_failed(&r->judged))
        return r->judged.verdict == VERDICT_UNSUPPORTED && r->is_required ? KIND_UNSUPPORTED
                                                                          : KIND_NONE;
    line_kind kind = kind_for_failure(&r->judged);
    /* A line for its family lists these. */
    bool varies = (kind != KIND_BROKEN && is_flaky(run, r)) || r->judged.cause == CAUSE_STATE;
    return varies ? KIND_NONE : kind;
}

/* Takes the pattern, and keeps it unless it matches a case that is barred. */
static bool try_pattern(const line_draft *d, char *pattern)
{
    bool sound = true;
    for (size_t i = 0; sound && i < d->run->count; i++)
        sound = !d->is_barred[i] || !pattern_matches(pattern, d->run->rulings[i].test);
    for (size_t i = 0; sound && i < d->run->count; i++)
        d->open[i] = d->open[i] && !pattern_matches(pattern, d->run->rulings[i].test);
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
    json_t *joined = json_array();
    json_auto_t *places = json_object();
    FOR_EACH (each, patterns) {
        const char *pattern = text_of(each), *start = pattern;
        for (int i = 0; i < part && start; i++)
            start = strchr(start, '/') ? strchr(start, '/') + 1 : NULL;
        int head = start ? (int)(start - pattern) : 0,
            length = start ? (int)strcspn(start, "/") : 0;
        AUTO_FREE char *frame = format("%.*s %s", head, pattern, pattern + head + length);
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
    }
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
static void print_group(FILE *stream, const check_run *run, size_t first, line_kind kinds[],
                        const bool may_pass[])
{
    const json_t *example = json_array_get(run->entries, first);
    const char *group = run->rulings[first].group;
    line_kind kind = kinds[first];
    line_draft d = {run, allocate(run->count, sizeof(bool)), allocate(run->count, sizeof(bool)),
                    json_array(), json_array()};
    const json_t *explained_by = run->explanations[first].finding;
    size_t count = 0;
    FOR_EACH (entry, run->entries) {
        size_t i = entry_index;
        d.open[i] = kinds[i] == kind && equal(run->rulings[i].group, group) &&
                    run->explanations[i].finding == explained_by;
        d.is_barred[i] = !d.open[i] && (may_pass[i] || kind == KIND_FLAKY);
        kinds[i] = d.open[i] ? KIND_NONE : kinds[i];
        count += d.open[i];
        example = d.open[i] && is_better_example(entry, example) ? entry : example;
    }
    if (json_object_get(example, "breaks")) {
        json_array_append_new(d.patterns, json_string(group));
        memset(d.open, false, run->count * sizeof *d.open);
    }
    for (size_t i = 0, misses = 0; i < run->count && misses < MOST_MISSES; i++)
        misses += d.open[i] && !cover_by_conditions(&d, i);
    for (size_t i = 0; i < run->count; i++)
        if (d.open[i])
            cover_case(&d, run->rulings[i].test, group);
    fprintf(stream, "\n# %s: %zu case%s, such as %s\n", group, count, plural(count),
            text_at(example, "id"));
    print_line(stream, kind_names[kind], d.by_conditions, d.patterns, text_at(example, "message"));
    free(d.open);
    free(d.is_barred);
}

/* One line for each set of causes. */
static void print_flaky_lines(FILE *stream, const check_run *run)
{
    json_auto_t *by_causes = json_object(), *globs = sorted_keys(run->flaky);
    json_t *patterns;
    FOR_EACH (glob, globs) {
        json_auto_t *causes =
            causes_as_text((cause_set)integer_at(run->flaky, text_of(glob)), ", ");
        json_array_append(member_or(by_causes, text_of(causes), json_array()), glob);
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
    AUTO_FREE line_kind *kinds = allocate(run->count, sizeof *kinds);
    AUTO_FREE bool *may_pass = allocate(run->count, sizeof *may_pass);
    for (size_t i = 0; i < run->count; i++) {
        const ruling *r = &run->rulings[i];
        kinds[i] = kind_for(run, r);
        may_pass[i] =
            r->judged.verdict == VERDICT_PASS || is_flaky(run, r) || kinds[i] == KIND_FLAKY;
    }
    for (size_t i = 0; i < run->count; i++)
        if (kinds[i])
            print_group(stream, run, i, kinds, may_pass);
    print_flaky_lines(stream, run);
}
