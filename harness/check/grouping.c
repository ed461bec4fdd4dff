/* One bug breaks cases of many clauses: if integers come out as floats, so they do in the layout
 * and size cases. Those are put under the higher clause that they rely on, so that it reads as one
 * finding. */
#include "harness/check/run.h"

static bool passed(const json_t *finding)
{
    return has_verdict(finding, "pass") || has_verdict(finding, "unexpected-pass");
}

/* For each operation and clause: whether a case of the clause ran, and whether any case that tests
 * it or relies on it passed. */
static json_t *tally(const check_run *run)
{
    json_t *operations = json_object();
    FOR_EACH (finding, run->entries) {
        const test_case *t = run->cases[finding_index];
        json_t *clauses = member_or(operations, t->operation, json_object());
        if (json_object_get(finding, "rerun") || passed(finding))
            add_to_count(member_or(clauses, t->clause, json_object()),
                         passed(finding) ? "passed" : "failed", 1);
        FOR_EACH (clause, t->relies)
            add_to_count(member_or(clauses, text_of(clause), json_object()), "passed",
                         passed(finding));
    }
    return operations;
}

static bool is_wholly_broken(const json_t *clauses, const char *clause)
{
    const json_t *counts = json_object_get(clauses, clause);
    return integer_at(counts, "failed") > 0 && integer_at(counts, "passed") == 0;
}

int level_of_clause(const check_run *run, const char *clause)
{
    const json_t *clauses = json_object_get(run->document, "clauses");
    return (int)larger(0,
                       find_name(level_names, text_at(json_object_get(clauses, clause), "level")));
}

void group_by_clause(const check_run *run)
{
    json_t *operations = tally(run);
    FOR_EACH (finding, run->entries) {
        const test_case *t = run->cases[finding_index];
        if (has_verdict(finding, "pass"))
            continue;
        const char *group = *text_at(finding, "breaks") ? text_at(finding, "breaks") : t->clause;
        FOR_EACH (clause, t->relies)
            if (group == t->clause && json_object_get(finding, "rerun") &&
                level_of_clause(run, text_of(clause)) > level_of_clause(run, t->clause) &&
                is_wholly_broken(json_object_get(operations, t->operation), text_of(clause)))
                group = text_of(clause);
        json_object_set_new(finding, "group", json_string(group));
    }
    json_decref(operations);
}
