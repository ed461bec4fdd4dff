#include "suites/mutants/mutant.h"

#include "operations/operations.h"

const char *const path_names[] = {"body", "tail", "strided", "threaded", NULL};

const mutant *mutant_at(int position)
{
    static const mutant *const tables[] = {layout_mutants,
                                           size_mutants,
                                           memory_mutants,
                                           copysign_mutants,
                                           index_fill_mutants,
                                           gradient_mutants,
                                           apply_mutants,
                                           sign_mutants,
                                           select_mutants,
                                           index_mutants,
                                           repeat_mutants,
                                           astype_mutants,
                                           NULL};
    for (const mutant *const *table = tables; *table; table++)
        for (const mutant *each = *table; each->name; each++)
            if (position-- == 0)
                return each;
    return NULL;
}

uint64_t bit_of_call(const char *name, const oc_signature **signature)
{
    oc_form form;
    *signature = family_of_operation(&operations, name, &form)->rules.signature;
    return UINT64_C(1) << (OC_FORM_COUNT * (*signature)->id + (int)form);
}
