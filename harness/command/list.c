#include "harness/command/commands.h"

#include <stdlib.h>

int command_list(const options *o, const operation_table *table)
{
    (void)table;
    case_set *set = case_set_load(o->golden);
    const test_case **chosen = selection_apply(&o->select, set);
    for (const test_case **t = chosen; *t; t++)
        printf("%-72s %-22s %s\n", (*t)->id, (*t)->clause, level_names[(*t)->level]);
    free(chosen);
    case_set_free(set);
    return EXIT_SUCCESS;
}
