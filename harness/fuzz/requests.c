#include "harness/fuzz/requests.h"

#include <fnmatch.h>
#include <stdlib.h>

static call_request *all_requests(const operation_table *table, clause_level level)
{
    size_t count = 0;
    while (table->operations[count])
        count++;
    call_request *all = allocate(count * OC_FORM_COUNT + 1, sizeof *all), *next = all;
    for (const operation_family *const *each = table->operations; *each; each++)
        for (oc_form form = 0; form < OC_FORM_COUNT; form++)
            if ((*each)->rules.signature->names[form])
                *next++ = (call_request){
                    .vocabulary = vocabulary_of(&(*each)->rules), .form = form, .level = level};
    return all;
}

static json_t *globs_of_ids(const json_t *globs, const call_request all[])
{
    json_t *of_ids = json_array();
    FOR_EACH (glob, globs) {
        size_t before = json_array_size(of_ids);
        for (const call_request *r = all; r->vocabulary; r++)
            if (fnmatch(text_of(glob), function_of(r), 0) == 0)
                json_array_append_new(of_ids, formatted("%s/*", function_of(r)));
        if (json_array_size(of_ids) == before)
            json_array_append(of_ids, glob);
    }
    return of_ids;
}

/* The level is left to the random calls, which have more to draw from than the cases do. */
static const test_case **select_cases(const selection *select, const case_set *set,
                                      const call_request all[])
{
    selection by_id = *select;
    by_id.level = LEVEL_STRICT;
    by_id.filters = globs_of_ids(select->filters, all);
    by_id.excludes = globs_of_ids(select->excludes, all);
    by_id.typed_filters = json_object();
    const char *typed;
    json_t *globs;
    json_object_foreach (select->typed_filters, typed, globs)
        json_object_set_new(by_id.typed_filters, typed, globs_of_ids(globs, all));
    const test_case **cases = selection_apply(&by_id, set);
    json_decref(by_id.filters);
    json_decref(by_id.excludes);
    json_decref(by_id.typed_filters);
    return cases;
}

static size_t count_cases_of(const char *function, const case_set *set)
{
    size_t count, in_edition = 0;
    const test_case *const *cases = cases_of_function(set, function, &count);
    for (size_t i = 0; i < count; i++)
        in_edition += cases[i]->edition <= set->edition;
    return in_edition;
}

/* Bars the dtypes that its selected cases lack, unless all are selected. False if none is. */
static bool narrow(call_request *r, const test_case *const selected[], const case_set *set)
{
    size_t count = 0;
    for (const test_case *const *t = selected; *t; t++)
        count += equal((*t)->operation, function_of(r));
    if (count == count_cases_of(function_of(r), set))
        return count > 0;
    unsigned dtypes = 0;
    for (const test_case *const *t = selected; *t; t++) {
        if (!equal((*t)->operation, function_of(r)))
            continue;
        case_set_read(set, *t);
        int dtype =
            (*t)->vocabulary ? value_of(r->vocabulary, &(*t)->conditions, OF_DTYPE, -1) : ABSENT;
        dtypes |= dtype < ABSENT ? 1U << dtype : 0;
    }
    r->barred_dtypes = dtypes ? ~dtypes & ((1U << ABSENT) - 1) : 0;
    return count > 0;
}

call_request *select_requests(const selection *select, const case_set *set)
{
    call_request *requests = all_requests(set->table, (clause_level)select->level),
                 *kept = requests;
    const test_case **selected = select_cases(select, set, requests);
    for (call_request *r = requests; r->vocabulary; r++)
        if (narrow(r, selected, set))
            *kept++ = *r;
    *kept = (call_request){0};
    free(selected);
    return requests;
}
