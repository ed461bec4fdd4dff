/* Tells the bugs that are in docs/deviations.md from new ones, by the expectations that we ship. */
#include "harness/base/files.h"
#include "harness/base/paths.h"
#include "harness/check/run.h"

#include <stdlib.h>

static char *path_of_expectations(const char *given)
{
    AUTO_FREE char *name = format("%s", equal(given, "jax") ? "jax-quick" : given);
    for (char *c = name; (c = strpbrk(c, ":/"));)
        *c = '-';
    AUTO_FREE char *relative = format("ports/adapters/%s.expect", name);
    return path_of_source(relative);
}

void recognize_findings(const check_run *run)
{
    const json_t *findings = json_object_get(run->document, "findings");
    const case_set *set = run->gate->set;
    AUTO_FREE char *path = path_of_expectations(run->gate->options->operands[0]);
    if (json_array_size(findings) == 0 || !set->catalogue || !has_contents(path))
        return;
    AUTO_FREE char *text = read_text_file(path, 1);
    expectations *shipped = expectations_create(set);
    json_auto_t *reasons = json_object(); /* For each id that they list: "", or that of a bug. */
    bool is_sound = expectations_parse(shipped, path, text, &(problem){""});
    for (const ruling *r = run->rulings; is_sound && r < run->rulings + run->count; r++) {
        listing l = has_failed(&r->judged) && r->level == LEVEL_CORE
                        ? expectations_covering(shipped, r->test, &r->judged)
                        : (listing){.kind = KIND_NONE};
        bool is_bug = l.kind == KIND_BUG || l.kind == KIND_CRASH || l.kind == KIND_FLAKY;
        if (l.kind)
            json_object_set_new(reasons, r->test->id, json_string(is_bug ? l.reason : ""));
    }
    json_auto_t *entries = entries_by_id(run->document);
    FOR_EACH (finding, findings) {
        json_t *reason = NULL;
        bool has_new_case = false;
        FOR_EACH (id, json_object_get(finding, "cases")) {
            json_t *own = json_object_get(reasons, text_of(id));
            has_new_case |=
                !own && equal(text_at(json_object_get(entries, text_of(id)), "level"), "core");
            reason = reason || !*text_of(own) ? reason : own;
        }
        json_object_set(finding, "known", has_new_case ? NULL : reason);
    }
    expectations_free(shipped);
}
