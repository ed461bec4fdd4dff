#include "harness/cases/selection.h"

#include <fnmatch.h>

bool matches_any(const json_t *globs, const char *name)
{
    FOR_EACH (glob, globs)
        if (fnmatch(text_of(glob), name, 0) == 0)
            return true;
    return false;
}

bool glob_matches_a_case(const char *glob, const case_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (fnmatch(glob, set->cases[i].id, 0) == 0)
            return true;
    return false;
}

bool selection_has_name(const selection *s, const char *name)
{
    return (json_array_size(s->filters) == 0 || matches_any(s->filters, name)) &&
           !matches_any(s->excludes, name);
}

static void refuse_slips(const selection *s, const case_set *set)
{
    FOR_EACH (clause, s->clauses)
        if (!json_object_get(set->clauses, text_of(clause)))
            die("there is no clause \"%s\"; `opconform list` shows each case's", text_of(clause));
    FOR_EACH (glob, s->filters)
        if (!glob_matches_a_case(text_of(glob), set))
            die("no case matches --filter \"%s\", which must match a whole id", text_of(glob));
}

const test_case **selection_apply(const selection *s, const case_set *set)
{
    refuse_slips(s, set);
    const test_case **chosen = allocate(set->count + 1, sizeof(const test_case *));
    size_t matched = 0, count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const test_case *t = &set->cases[i];
        if (t->level > s->level || !selection_has_name(s, t->id) ||
            (json_array_size(s->clauses) > 0 && !lists_text(s->clauses, t->clause)))
            continue;
        if (matched++ % (size_t)s->shard_count == (size_t)s->shard - 1)
            chosen[count++] = t;
    }
    if (count == 0)
        die("no case is selected");
    return chosen;
}
