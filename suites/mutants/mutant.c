#include "suites/mutants/mutant.h"

#include "reference/request.h"

#include <fnmatch.h>
#include <stdio.h>

const char *const path_names[] = {"body", "tail", "strided", "threaded", NULL};

const mutant *mutant_at(int number)
{
    static const mutant *const tables[] = {
        layout_mutants,   size_mutants,   memory_mutants, copysign_mutants, index_fill_mutants,
        gradient_mutants, apply_mutants,  sign_mutants,   select_mutants,   index_mutants,
        repeat_mutants,   astype_mutants, exact_mutants,  bounded_mutants,  NULL};
    for (const mutant *const *table = tables; *table; table++)
        for (const mutant *each = *table; each->name; each++)
            if (number-- == 0)
                return each;
    return NULL;
}

bool is_among(const char *calls, const char *name)
{
    char glob[64];
    bool found = false;
    for (int length; sscanf(calls, "%63s%n", glob, &length) == 1; calls += length)
        if (oc_find_entry(name) ? strcmp(glob, name) == 0
                                : fnmatch(glob + (*glob == '-'), name, 0) == 0)
            found = *glob != '-';
    return found;
}

static bool matches_a_call(const char *glob)
{
    for (const oc_signature *const *each = oc_signatures; *each; each++)
        for (oc_form form = 0; form < OC_FORM_COUNT; form++)
            if ((*each)->names[form] && is_among(glob, (*each)->names[form]))
                return true;
    return oc_find_entry(glob);
}

bool are_known(const char *calls)
{
    char glob[64];
    for (int length; sscanf(calls, "%63s%n", glob, &length) == 1; calls += length)
        if (!matches_a_call(glob + (*glob == '-')))
            return false;
    return true;
}
