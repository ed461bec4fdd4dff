#include "harness/cases/selection.h"

#include "harness/cases/pattern.h"

#include <fnmatch.h>

bool matches_any(const json_t *globs, const char *name)
{
    FOR_EACH (glob, globs)
        if (fnmatch(text_of(glob), name, 0) == 0)
            return true;
    return false;
}

static bool matches_a_case(const char *glob, const case_set *set)
{
    size_t count;
    const test_case *const *candidates = cases_that_may_match(set, glob, &count);
    for (size_t i = 0; i < count; i++)
        if (candidates[i]->edition <= set->edition && fnmatch(glob, candidates[i]->id, 0) == 0)
            return true;
    return false;
}

void refuse_idle_globs(const char *option, json_t *typed, const case_set *set)
{
    const char *text;
    json_t *globs;
    json_object_foreach (typed, text, globs) {
        json_t *idle = json_array();
        FOR_EACH (glob, globs)
            if (!matches_a_case(text_of(glob), set))
                json_array_append(idle, glob);
        if (json_array_size(idle) == json_array_size(globs))
            die("no case matches %s \"%s\", which must match a whole id%s", option, text,
                set->catalogue && set->edition < newest_edition()
                    ? ". This run takes an older edition, by --edition or by a file's `edition` "
                      "line"
                    : "");
        json_t *list = joined(idle, ", ");
        if (json_array_size(idle) > 0)
            note("in %s \"%s\", no case matches %s", option, text, text_of(list));
        json_decref(list);
        json_decref(idle);
    }
}

bool selection_is_whole(const selection *s)
{
    return json_array_size(s->filters) + json_array_size(s->excludes) +
                   json_array_size(s->clauses) ==
               0 &&
           s->level == LEVEL_STRICT && s->shard_count == 1 && !s->quick;
}

bool selection_has_name(const selection *s, const char *name)
{
    return (json_array_size(s->filters) == 0 || matches_any(s->filters, name)) &&
           !matches_any(s->excludes, name);
}

static void require_clause(const case_set *set, const char *name)
{
    if (json_object_get(set->general_clauses, name))
        die("%s is a general clause, and has no cases of its own to select", name);
    if (!json_object_get(set->clauses, name))
        die("there is no clause \"%s\"; `opconform list` shows each case's", name);
}

bool selection_excludes_clause_of(const selection *s, const test_case *t)
{
    FOR_EACH (exclude, s->excludes)
        if (*text_of(exclude) == '+' && pattern_matches(text_of(exclude), t))
            return true;
    return false;
}

static bool is_selected(const selection *s, const case_set *set, const test_case *t)
{
    return t->edition <= set->edition && t->level <= s->level && (!s->quick || t->is_quick) &&
           selection_has_name(s, t->id) && !selection_excludes_clause_of(s, t) &&
           (json_array_size(s->clauses) == 0 || lists_text(s->clauses, t->clause));
}

const test_case **selection_apply(const selection *s, const case_set *set)
{
    if (s->quick && set->edition == 1)
        die("--quick needs edition 2, and this run takes edition 1");
    FOR_EACH (clause, s->clauses)
        require_clause(set, text_of(clause));
    FOR_EACH (exclude, s->excludes)
        if (*text_of(exclude) == '+')
            require_clause(set, text_of(exclude) + 1);
    refuse_idle_globs("--filter", s->typed_filters, set);
    const test_case **chosen = allocate(set->count + 1, sizeof(const test_case *));
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (is_selected(s, set, &set->cases[i]))
            chosen[count++] = &set->cases[i];
    if (count == 0)
        die("no case is selected");
    return chosen;
}

const test_case **selection_shard(const selection *s, const test_case *const all[])
{
    size_t total = 0, count = 0;
    while (all[total])
        total++;
    const test_case **part = allocate(total + 1, sizeof(const test_case *));
    for (size_t i = (size_t)s->shard - 1; i < total; i += (size_t)s->shard_count)
        part[count++] = all[i];
    if (count == 0)
        die("no case is selected");
    return part;
}
