#include "harness/command/commands.h"
#include "harness/command/coverage.h"

#include <stdlib.h>

int command_list(const options *o, const operation_table *table)
{
    case_set *set = case_set_load(o->golden, o->edition ? o->edition : NEWEST_EDITION, table);
    const test_case **chosen = selection_apply(&o->select, set);
    if (o->coverage)
        print_coverage(stdout, set, chosen);
    for (const test_case **t = chosen; !o->coverage && *t; t++)
        printf("%-72s %-22s %s\n", (*t)->id, (*t)->clause, level_names[(*t)->level]);
    free(chosen);
    case_set_free(set);
    return EXIT_SUCCESS;
}
