#include "harness/base/text.h"
#include "harness/cases/describe.h"
#include "harness/command/commands.h"
#include "harness/command/snippet.h"

#include <stdlib.h>

enum {
    MOST_ELEMENTS = 12
};

static void show_call(const test_call *c)
{
    static const char *const outcomes[] = {
        [EXPECT_RESULT] = "succeed",
        [EXPECT_REFUSAL] = "be refused",
        [EXPECT_FAILURE] = "fail, because f does",
        [EXPECT_HARMLESS] = "do no harm, whether it is refused or not",
    };
    for (const argument *a = c->arguments; a < c->arguments + c->argument_count; a++) {
        printf("  %-7s ", a->name);
        describe_argument(stdout, c, a, MOST_ELEMENTS);
        putchar('\n');
    }
    printf("  It must %s.\n", outcomes[c->expect]);
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        printf("  %-7s ", o->name);
        describe_expected(stdout, o, MOST_ELEMENTS);
        printf(", rule %s\n", rule_names[o->rule]);
    }
}

static void show_case(const test_case *t, const case_set *set, const operation_table *table)
{
    printf("%s\n\nClause %s, level %s\n", t->id, t->clause, level_names[t->level]);
    print_wrapped(stdout, "  ", text_at(json_object_get(set->clauses, t->clause), "text"));
    FOR_EACH (clause, json_object_get(t->json, "relies"))
        printf("  Also relies on %s (%s).\n", text_of(clause),
               text_at(json_object_get(set->clauses, text_of(clause)), "level"));
    for (size_t i = 0; i < case_call_count(t); i++) {
        test_call c;
        case_get_call(t, i, &c);
        printf("\nCall %zu of %zu: %s\n", i + 1, case_call_count(t), t->operation);
        show_call(&c);
    }
    printf("\n```python\n");
    print_snippet(stdout, t, table);
    printf("```\n");
}

int command_show(const options *o, const operation_table *table)
{
    case_set *set = case_set_load(o->golden);
    size_t i = 0;
    while (i < set->count && !equal(set->cases[i].id, o->operands[0]))
        i++;
    if (i == set->count)
        die("there is no case \"%s\"; `opconform list` shows the ids", o->operands[0]);
    show_case(&set->cases[i], set, table);
    case_set_free(set);
    return EXIT_SUCCESS;
}
