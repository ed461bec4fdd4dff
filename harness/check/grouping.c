/* One bug breaks cases of many clauses: if integers come out as floats, so they do in the layout
 * and size cases. Those are put under the higher clause that they rely on, so that it reads as one
 * finding. */
#include "harness/check/run.h"

int level_of_clause(const check_run *run, const char *clause)
{
    const json_t *clauses = json_object_get(run->document, "clauses");
    return (int)larger(0,
                       find_name(level_names, text_at(json_object_get(clauses, clause), "level")));
}

/* Whether a case of the clause failed in that function, and none passed that tests it or relies on
 * it. */
static bool is_wholly_broken(const check_run *run, const char *function, const char *clause)
{
    bool has_failure = false;
    for (const ruling *r = run->rulings; r < run->rulings + run->count; r++) {
        if (!equal(r->test->operation, function))
            continue;
        bool tests = equal(r->test->clause, clause);
        if (r->judged.verdict == VERDICT_PASS && (tests || lists_text(r->test->relies, clause)))
            return false;
        has_failure |= tests && has_failed(&r->judged);
    }
    return has_failure;
}

static const char *group_of(const check_run *run, const ruling *r, json_t *known)
{
    const test_case *t = r->test;
    FOR_EACH (each, has_failed(&r->judged) ? t->relies : NULL) {
        const char *clause = text_of(each);
        json_t *broken = member_or(known, t->operation, json_object());
        if (!json_object_get(broken, clause))
            json_object_set(broken, clause,
                            json_boolean(is_wholly_broken(run, t->operation, clause)));
        if (level_of_clause(run, clause) > level_of_clause(run, t->clause) &&
            flag_at(broken, clause))
            return clause;
    }
    return t->clause;
}

void group_by_clause(const check_run *run)
{
    json_auto_t *known = json_object(); /* function: {clause: whether it is wholly broken} */
    for (ruling *r = run->rulings; r < run->rulings + run->count; r++)
        if (r->judged.verdict != VERDICT_PASS || r->listed.kind)
            r->group = r->judged.breaks ? r->judged.breaks : group_of(run, r, known);
}
