#include "harness/fuzz/requests.h"

#include <fnmatch.h>
#include <stdlib.h>

static json_t *globs_of_ids(const json_t *globs, const case_set *set)
{
    json_t *of_ids = json_array();
    FOR_EACH (glob, globs) {
        size_t before = json_array_size(of_ids);
        for (const declaration *d = set->declarations; d; d = d->next)
            for (int form = 0; form < FORM_COUNT; form++)
                if (d->forms[form] && fnmatch(text_of(glob), d->forms[form], 0) == 0)
                    json_array_append_new(of_ids, formatted("%s/*", d->forms[form]));
        if (json_array_size(of_ids) == before)
            json_array_append(of_ids, glob);
    }
    return of_ids;
}

/* The level is left to the random calls, which have more to draw from than the cases do. */
static const test_case **select_cases(selection by_id, const case_set *set)
{
    json_auto_t *filters = globs_of_ids(by_id.filters, set), *typed_filters = json_object(),
                *excludes = globs_of_ids(by_id.excludes, set);
    const char *typed;
    json_t *globs;
    json_object_foreach (by_id.typed_filters, typed, globs)
        json_object_set_new(typed_filters, typed, globs_of_ids(globs, set));
    by_id.level = LEVEL_STRICT;
    by_id.filters = filters;
    by_id.excludes = excludes;
    by_id.typed_filters = typed_filters;
    return selection_apply(&by_id, set);
}

static int64_t count_cases_of(const char *function, const case_set *set)
{
    size_t count;
    int64_t in_edition = 0;
    const test_case *const *cases = cases_of_function(set, function, &count);
    for (size_t i = 0; i < count; i++)
        in_edition += cases[i]->edition <= set->edition;
    return in_edition;
}

json_t *select_functions(const selection *select, const case_set *set)
{
    const test_case **selected = select_cases(*select, set);
    json_auto_t *counts = json_object();
    for (const test_case **t = selected; *t; t++)
        add_to_count(counts, (*t)->operation, 1);
    json_t *functions = json_object(), *count;
    const char *function;
    json_object_foreach (counts, function, count) {
        json_auto_t *dtypes = json_object();
        bool is_whole = json_integer_value(count) == count_cases_of(function, set);
        for (const test_case **t = selected; *t && !is_whole; t++) {
            if (!equal((*t)->operation, function))
                continue;
            case_set_read(set, *t);
            const char *dtype =
                value_of(&(*t)->declaration->vocabulary, &(*t)->conditions, "dtype");
            json_object_set(dtypes, dtype, json_true());
        }
        json_object_del(dtypes, "");
        json_object_set_new(functions, function, sorted_keys(dtypes));
    }
    free(selected);
    return functions;
}
