/* Records a run in a baseline. */
#include "harness/cases/selection.h"
#include "harness/check/baseline.h"
#include "harness/judge/outcome.h"

#include <fnmatch.h>
#include <stdlib.h>

/* A digest is dropped if it varies, or if a flaky pattern covers its cause. */
static json_t *outcomes_to_record(const json_t *entry, const json_t *required, const json_t *flaky)
{
    json_t *outcomes = outcomes_in(entry), *recorded = json_object();
    FOR_EACH (each, outcomes) {
        const char *outcome = text_of(each);
        size_t alike = 0;
        FOR_EACH (other, outcomes)
            alike += outcomes_are_alike(outcome, text_of(other));
        bool is_lucky = !equal(outcome, "pass") && has_only_causes(outcome, flaky);
        char *text =
            alike > 1 || is_lucky ? outcome_without_digests(outcome) : format("%s", outcome);
        bool is_required =
            equal(text, "unsupported") && matches_any(required, text_at(entry, "id"));
        json_object_set(recorded, is_required ? "unsupported required" : text, json_true());
        free(text);
    }
    json_t *sorted = sorted_keys(recorded);
    json_decref(recorded);
    json_decref(outcomes);
    return sorted;
}

static bool lists_any(const char *glob, json_t *cases)
{
    const char *id;
    json_t *unused;
    json_object_foreach (cases, id, unused)
        if (fnmatch(glob, id, 0) == 0)
            return true;
    return false;
}

/* Keeps the patterns that list a case which this run has not recorded afresh. */
static void drop_outdated_patterns(baseline *b)
{
    json_t *globs = sorted_keys(b->flaky);
    FOR_EACH (glob, globs)
        if (!lists_any(text_of(glob), b->cases))
            json_object_del(b->flaky, text_of(glob));
    json_decref(globs);
}

/* The id, up to and with that many slashes, for the caller to free. */
static char *start_of(const char *id, int slashes)
{
    size_t length = 0;
    while (slashes-- > 0 && strchr(id + length, '/'))
        length += strcspn(id + length, "/") + 1;
    return format("%.*s", (int)length, id);
}

/* The case's family, if that lists none of the cases that were kept; else its family in its dtype.
 */
static char *narrow_pattern(const baseline *b, const char *id, json_t *lists_kept)
{
    char *family = start_of(id, 2), *wide = format("%s*", family), *in_dtype = start_of(id, 3);
    if (!json_object_get(lists_kept, wide))
        json_object_set(lists_kept, wide, json_boolean(lists_any(wide, b->cases)));
    char *pattern = format("%s*", flag_at(lists_kept, wide) ? in_dtype : family);
    free(family);
    free(wide);
    free(in_dtype);
    return pattern;
}

/* What this run saw says nothing of the cases that it did not run, which `b` still has. */
static void add_patterns(baseline *b, const json_t *entries, json_t *flaky)
{
    const char *glob;
    json_t *causes, *lists_kept = json_object();
    json_object_foreach (flaky, glob, causes) {
        bool is_for_dtypes = fnmatch("*/*/[!*]*/*", glob, FNM_PATHNAME) == 0;
        bool is_too_wide = !is_for_dtypes && lists_any(glob, b->cases);
        if (!is_too_wide)
            json_object_update(member_or(b->flaky, glob, json_object()), causes);
        FOR_EACH (entry, is_too_wide ? entries : NULL) {
            if (fnmatch(glob, text_at(entry, "id"), 0) == 0) {
                char *narrow = narrow_pattern(b, text_at(entry, "id"), lists_kept);
                json_object_update(member_or(b->flaky, narrow, json_object()), causes);
                free(narrow);
            }
        }
    }
    json_decref(lists_kept);
}

static void add_origin(baseline *b, const json_t *document, bool has_new_cases)
{
    const char *version = text_at(document, "port_version");
    char *port = format("%s%s%s", text_at(document, "port"), *version ? ": " : "", version);
    for (char *c = port; (c = strpbrk(c, "\t\n\r\v\f")); c++)
        *c = ' ';
    json_object_set(b->ports, port, json_true());
    free(port);

    json_t *selected = json_copy(json_object_get(document, "selection"));
    const json_t *shard = json_object_get(document, "shard");
    json_object_set_new(
        selected, "shard",
        formatted("%d/%d", (int)integer_at(shard, "index"), (int)integer_at(shard, "count")));
    char *text = json_dumps(selected, JSON_SORT_KEYS);
    if (has_new_cases)
        json_object_set(b->selections, text, json_true());
    free(text);
    json_decref(selected);
}

bool baseline_update(baseline *b, const json_t *document, json_t *flaky, problem *p)
{
    const json_t *entries = json_object_get(document, "cases");
    bool has_new_cases = false;
    FOR_EACH (entry, entries)
        has_new_cases |= json_object_del(b->cases, text_at(entry, "id")) != 0;
    if (json_object_size(b->cases) == 0)
        json_object_clear(b->ports);
    drop_outdated_patterns(b);
    add_patterns(b, entries, flaky);

    FOR_EACH (entry, entries) {
        json_t *causes = flaky_causes(b->flaky, text_at(entry, "id"));
        json_t *outcomes = outcomes_to_record(entry, json_object_get(document, "require"), causes);
        json_object_set_new(b->cases, text_at(entry, "id"),
                            json_pack("{s:o}", "outcomes", outcomes));
        json_decref(causes);
    }
    b->edition = (int)larger(b->edition, integer_at(document, "edition"));
    json_decref(b->options);
    b->options = json_incref(json_object_get(document, "options"));
    add_origin(b, document, has_new_cases);
    return json_object_size(b->flaky) <= MOST_FLAKY_LINES ||
           REJECT(p, "it would have more than %d flaky patterns; save it from one whole run",
                  MOST_FLAKY_LINES);
}
