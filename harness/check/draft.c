/* Drafts an expectations file: a line for each clause and kind, with few patterns, which together
 * list every deviation and no case that passed. */
#include "harness/check/expectations.h"
#include "harness/check/run.h"

#include <stdlib.h>

/* Keeps a pattern well inside what the parser takes. */
enum {
    LONGEST_BRACE = 400
};

typedef struct {
    const check_run *run;
    bool *open; /* The cases of this line that no pattern lists yet. */
    json_t *patterns;
} line_draft;

/* NULL if the case needs no line. */
static const char *kind_for(const json_t *finding)
{
    const char *seen = text_at(finding, has_verdict(finding, "expected") ? "observed" : "verdict");
    if (equal(seen, "unsupported"))
        return flag_at(finding, "required") ? "unsupported" : NULL;
    if (equal(seen, "crash") || equal(seen, "timeout") || has_cause(finding, "stray"))
        return "crash";
    return equal(seen, "fail") ? "bug" : NULL;
}

/* Takes the pattern, and keeps it unless it matches a case that passed. */
static bool try_pattern(const line_draft *d, char *pattern)
{
    bool sound = true;
    for (size_t i = 0; sound && i < d->run->count; i++) {
        if (pattern_matches(pattern, d->run->cases[i])) {
            const json_t *finding = json_array_get(d->run->findings, i);
            sound = !has_verdict(finding, "pass") && !has_verdict(finding, "unexpected-pass");
        }
    }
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

static void print_line(FILE *stream, const check_run *run, const json_t *example, bool *drafted)
{
    const char *kind = kind_for(example), *group = text_at(example, "group");
    line_draft d = {run, allocate(run->count, sizeof(bool)), json_array()};
    size_t count = 0;
    FOR_EACH (finding, run->findings) {
        bool belongs = kind_for(finding) && equal(kind_for(finding), kind) &&
                       equal(text_at(finding, "group"), group);
        d.open[finding_index] = belongs;
        drafted[finding_index] |= belongs;
        count += belongs;
        example = belongs && is_better_example(finding, example) ? finding : example;
    }
    for (size_t i = 0; i < run->count; i++)
        if (d.open[i])
            cover_case(&d, run->cases[i], group);
    for (int part = 3; part >= 0; part--)
        d.patterns = join_with_braces(d.patterns, part);

    const char *message = text_at(example, "message");
    fprintf(stream, "\n# %s: %zu cases, such as %s\n%s", group, count, text_at(example, "id"),
            kind);
    FOR_EACH (pattern, d.patterns)
        fprintf(stream, " %s", text_of(pattern));
    fprintf(stream, ": not yet explained (%.*s)\n", (int)strcspn(message, "\n"), message);
    json_decref(d.patterns);
    free(d.open);
}

void print_draft(FILE *stream, const check_run *run)
{
    fputs("# A draft, which fits the cases that were run. Give each line its real reason, and "
          "change\n"
          "# \"bug\" to \"differs\" where the deviation is on purpose.\n",
          stream);
    bool *drafted = allocate(run->count, sizeof *drafted);
    FOR_EACH (finding, run->findings)
        if (kind_for(finding) && !drafted[finding_index])
            print_line(stream, run, finding, drafted);
    free(drafted);
}
