#include "harness/cases/catalogue.h"
#include "harness/cases/generator.h"
#include "harness/command/commands.h"

#include <stdlib.h>

static void print_coverage(const options *o, const case_set *set, const test_case *const cases[])
{
    json_t *by_function = json_object();
    for (const test_case *const *t = cases; *t; t++) {
        case_set_read(set, *t);
        if (!(*t)->declaration ||
            !((*t)->declaration->is_users || is_golden_function((*t)->operation)) ||
            (*t)->declaration != declaration_of(set->declarations, (*t)->operation))
            continue;
        json_array_append_new(member_or(by_function, (*t)->operation, json_array()),
                              row_to_json(&(*t)->declaration->vocabulary, &(*t)->conditions));
    }
    generator *g =
        generator_start("--coverage", o->golden ? (operations_file){0} : options_operations(o, 0));
    packet m = generator_ask(g, "coverage", json_pack("{s:o}", "cases", by_function), NULL);
    fputs(text_at(m.json, "text"), stdout);
    packet_release(&m);
    generator_stop(g);
}

int command_list(const options *o)
{
    case_set *set = case_set_load(options_cases(o, 0));
    const test_case **chosen = selection_apply(&o->select, set);
    if (o->coverage)
        print_coverage(o, set, chosen);
    for (const test_case **t = chosen; !o->coverage && *t; t++)
        printf("%-72s %-22s %s\n", (*t)->id, (*t)->clause, level_names[(*t)->level]);
    free(chosen);
    case_set_free(set);
    return EXIT_SUCCESS;
}
