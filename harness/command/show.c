#include "harness/base/text.h"
#include "harness/cases/describe.h"
#include "harness/command/commands.h"
#include "harness/ports/reproducer.h"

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
    printf("  It must %s%s.\n", outcomes[c->expect],
           flag_at(c->json, "may_refuse") ? ", or be refused" : "");
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        printf("  %-7s ", o->name);
        describe_expected(stdout, o, MOST_ELEMENTS);
        printf(", rule %s%s\n", rule_names[o->rule],
               json_object_get(o->json, "by_dtype") ? ", or these numbers in another dtype" : "");
    }
}

static void show_conditions(const test_case *t)
{
    json_t *conditions = row_to_json(&t->declaration->vocabulary, &t->conditions),
           *terms = json_array(), *value;
    const char *name;
    json_object_foreach (conditions, name, value)
        json_array_append_new(terms, formatted("%s=%s", name, text_of(value)));
    json_t *text = joined(terms, " ");
    puts("\nConditions");
    print_wrapped(stdout, "  ", text_of(text));
    json_decref(text);
    json_decref(terms);
    json_decref(conditions);
}

static void show_case(const test_case *t, const case_set *set)
{
    printf("%s\n\nClause %s, level %s\n", t->id, t->clause, level_names[t->level]);
    print_wrapped(stdout, "  ", text_at(json_object_get(set->clauses, t->clause), "text"));
    FOR_EACH (clause, t->relies)
        printf("  Also relies on %s (%s).\n", text_of(clause),
               text_at(json_object_get(set->clauses, text_of(clause)), "level"));
    if (t->declaration)
        show_conditions(t);
    json_t *calls = case_calls(t);
    for (size_t i = 0; i < t->call_count; i++) {
        test_call c;
        case_get_call(t, calls, i, &c);
        printf("\nCall %zu of %zu: %s\n", i + 1, t->call_count, t->operation);
        show_call(&c);
    }
    json_decref(calls);
}

/* Without a port it is NumPy's, or PyTorch's for a gradient, which NumPy lacks. */
static void show_program(const test_case *t, const options *o)
{
    bool is_alone = o->operand_count > 1;
    const char *usual = has_suffix(t->operation, "_grad") ? "torch" : "numpy";
    const char *python = getenv("OPCONFORM_PYTHON");
    reproducer subject = {.port = is_alone ? o->operands[1] : usual,
                          .version = "",
                          .settings = &o->port,
                          .python = python && *python ? python : "python3"};
    problem why_not;
    json_t *program = reproduce(&subject, t, NULL, calls_to_make(t, NULL), false, &why_not);
    process_stop(&subject.writer);
    if (program)
        printf(is_alone ? "%s" : "\n```python\n%s```\n", text_of(program));
    else if (is_alone)
        die("there is no program for %s on %s: %s", t->id, subject.port, why_not.text);
    else
        printf("\nThere is no program: %s.\n", why_not.text);
    json_decref(program);
}

int command_show(const options *o)
{
    options own = *o;
    own.operands++;
    json_array_append_new(own.select.filters, safe_string(o->operands[0]));
    own.select.quick = strstr(o->operands[0], "/quick-");
    case_set *set =
        case_set_load(options_cases(&own, o->port.operations ? o->operand_count - 1 : 0));
    const test_case *t = case_with_id(set, o->operands[0]);
    if (!t)
        die("there is no case \"%s\"; `opconform list` shows the ids", o->operands[0]);
    case_set_read(set, t);
    if (o->operand_count == 1)
        show_case(t, set);
    show_program(t, o);
    case_set_free(set);
    return EXIT_SUCCESS;
}
