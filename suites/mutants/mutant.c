#include "suites/mutants/mutant.h"

const char *const operation_names[] = {"copysign",   "copysign_",   "copysign_grad",
                                       "index_fill", "index_fill_", "index_fill_grad",
                                       "apply",      "apply_",      NULL};
const char *const path_names[] = {"body", "tail", "strided", "threaded", NULL};

const mutant *mutant_at(int position)
{
    static const mutant *const tables[] = {
        layout_mutants,     size_mutants,     memory_mutants, copysign_mutants,
        index_fill_mutants, gradient_mutants, apply_mutants,  NULL};
    for (const mutant *const *table = tables; *table; table++)
        for (const mutant *each = *table; each->name; each++)
            if (position-- == 0)
                return each;
    return NULL;
}
