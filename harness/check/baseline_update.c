/* Records a run in a baseline. */
#include "harness/check/run.h"

#include <fnmatch.h>
#include <stdlib.h>

/* A digest is dropped if it varies, or if a flaky pattern covers its cause. */
static void record(baseline *b, const ruling *r, const json_t *required)
{
    const char *id = r->test->id;
    char *recorded = NULL;
    FOR_EACH_PART (outcome, r->judged.outcome, BAR) {
        size_t alike = 0;
        FOR_EACH_PART (other, r->judged.outcome, BAR)
            alike += outcomes_are_alike(outcome, other);
        AUTO_FREE char *bare = outcome_without_digests(outcome);
        if (equal(outcome, "unsupported") && matches_any(required, id))
            add_outcome(&recorded, "unsupported required");
        else
            add_outcome(&recorded, alike > 1 || has_only_causes(outcome, flaky_causes(b->flaky, id))
                                       ? bare
                                       : outcome);
    }
    json_object_set_new(b->cases, id, json_string(recorded));
    free(recorded);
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

/* A glob for the ids that start as this one does, up to that many slashes. The caller frees it. */
static char *glob_for(const char *id, int slashes)
{
    size_t length = 0;
    while (slashes-- > 0 && strchr(id + length, '/'))
        length += strcspn(id + length, "/") + 1;
    return format("%.*s*", (int)length, id);
}

/* For the case's family, if that lists none of the cases that were kept; else only in its dtype. */
static void add_narrow_pattern(baseline *b, const char *id, cause_set causes, json_t *lists_kept)
{
    AUTO_FREE char *family = glob_for(id, 2), *in_dtype = glob_for(id, 3);
    if (!json_object_get(lists_kept, family))
        json_object_set(lists_kept, family, json_boolean(lists_any(family, b->cases)));
    add_flaky_causes(b->flaky, flag_at(lists_kept, family) ? in_dtype : family, causes);
}

/* What this run saw says nothing of the cases that it did not run, which `b` still has. So their
 * patterns stay, and no new one may reach them. */
static void update_patterns(baseline *b, const check_run *run)
{
    const char *glob;
    json_auto_t *lists_kept = json_object(), *old_globs = sorted_keys(b->flaky);
    json_t *value;
    FOR_EACH (old, old_globs)
        if (!lists_any(text_of(old), b->cases))
            json_object_del(b->flaky, text_of(old));
    json_object_foreach (run->flaky, glob, value) {
        cause_set causes = (cause_set)json_integer_value(value);
        bool is_for_dtypes = fnmatch("*/*/[!*]*/*", glob, FNM_PATHNAME) == 0;
        bool is_too_wide = !is_for_dtypes && lists_any(glob, b->cases);
        if (!is_too_wide)
            add_flaky_causes(b->flaky, glob, causes);
        for (size_t i = 0; is_too_wide && i < run->count; i++)
            if (fnmatch(glob, run->rulings[i].test->id, 0) == 0)
                add_narrow_pattern(b, run->rulings[i].test->id, causes, lists_kept);
    }
}

static void add_origin(baseline *b, const json_t *document, bool has_new_cases)
{
    AUTO_FREE char *line = port_line_of(document);
    json_auto_t *features = processor_features();
    json_object_set(b->processors, text_of(features), json_true());
    json_object_set(b->ports, line, json_true());

    json_auto_t *selected = json_copy(json_object_get(document, "selection"));
    const json_t *shard = json_object_get(document, "shard");
    json_object_set_new(
        selected, "shard",
        formatted("%d/%d", (int)integer_at(shard, "index"), (int)integer_at(shard, "count")));
    AUTO_FREE char *text = json_dumps(selected, JSON_SORT_KEYS);
    if (has_new_cases)
        json_object_set(b->selections, text, json_true());
}

bool baseline_update(baseline *b, const check_run *run, problem *p)
{
    const json_t *document = run->document;
    bool has_new_cases = false;
    for (size_t i = 0; i < run->count; i++)
        has_new_cases |= json_object_del(b->cases, run->rulings[i].test->id) != 0;
    if (json_object_size(b->cases) == 0) {
        json_object_clear(b->ports);
        json_object_clear(b->processors);
        json_object_clear(b->selections);
        has_new_cases = true;
    }
    update_patterns(b, run);
    for (size_t i = 0; i < run->count; i++)
        record(b, &run->rulings[i], run->gate->options->required);
    b->edition = (int)larger(b->edition, integer_at(document, "edition"));
    json_decref(b->options);
    b->options = json_incref(json_object_get(document, "options"));
    add_origin(b, document, has_new_cases);
    return json_object_size(b->flaky) <= MOST_FLAKY_LINES ||
           REJECT(p, "it would have more than %d flaky patterns; save it from one whole run",
                  MOST_FLAKY_LINES);
}
