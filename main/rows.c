/* The generator's tool, which is not installed.
 *
 *     opconform-rows cover OPERATION    prints a new covering array for each of its forms
 *     opconform-rows calls OPERATION    reads such rows, and prints the arguments of their calls
 */
#include "harness/conditions/conjunction.h"
#include "harness/conditions/covering.h"
#include "harness/conditions/observe.h"
#include "operations/operations.h"

#include <stdlib.h>

static json_t *elements_of(const buffer *b)
{
    json_t *elements = json_array();
    for (int64_t i = 0; i < b->contents.count; i++)
        json_array_append_new(elements, json_integer((json_int_t)buffer_initial(b, i)));
    return elements;
}

static void require_conditions(const vocabulary *v, const recipe *r, const test_call *c,
                               const char *line)
{
    condition_row seen = conditions_of_call(v, r->geometry.form, c);
    for (int i = 0; i < v->count; i++) {
        /* The second call of a tiny target may have no hard element left. */
        bool may_differ = r->is_contrast && v->conditions[i].aspect == OF_VALUES;
        if (seen.values[i] != r->conditions.values[i] && !may_differ)
            die("the call has value %d of %s, and not %d, in the row %s", seen.values[i],
                v->conditions[i].name, r->conditions.values[i], line);
    }
}

/* As in a case file, but with each pattern spelled out. */
static json_t *call_of(const vocabulary *v, const recipe *r, const char *line)
{
    builder b;
    operand_value values[MOST_OPERANDS];
    builder_start(&b, v->signature->names[r->geometry.form]);
    recipe_make_operands(&b, v, r, values);
    add_arguments(&b, v, r->geometry.form, values);
    test_call c;
    builder_get_call(&b, &c);
    require_conditions(v, r, &c, line);
    json_t *call = json_incref(b.json);
    FOR_EACH (each, json_object_get(call, "buffers"))
        json_object_set_new(each, "pattern", elements_of(&c.buffers[each_index]));
    builder_release(&b);
    return call;
}

static void print_calls(const vocabulary *v)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        recipe r;
        bool is_quick;
        if (!recipe_parse(line, v, &r, &is_quick))
            die("this is not a row of %s: %s", v->signature->names[0], line);
        json_t *first = call_of(v, &r, line);
        r.is_contrast = true;
        json_t *entry = json_pack(
            "{s:s, s:s, s:s, s:b, s:b, s:[o, o]}", "op", v->signature->names[r.geometry.form],
            "clause", first_that_holds(&v->clauses, &r.conditions)->text, "level",
            level_names[level_of_row(v, &r.conditions)], "quick", is_quick, "unchanging",
            first_that_holds(&v->unchanging, &r.conditions) != NULL, "calls", first,
            call_of(v, &r, line));
        json_dumpf(entry, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(entry);
    }
    free(line);
}

int main(int argc, char **argv)
{
    const operation_family *family =
        argc == 3 ? family_of_operation(&operations, argv[2], &(call_form){0}) : NULL;
    if (!family || !(equal(argv[1], "cover") || equal(argv[1], "calls")))
        die("usage: %s cover|calls OPERATION", argv[0]);
    const vocabulary *v = vocabulary_of(family->signature);
    if (equal(argv[1], "calls"))
        print_calls(v);
    for (call_form form = 0; equal(argv[1], "cover") && form < FORM_COUNT; form++)
        if (family->signature->names[form])
            print_covering_array(stdout, v, form);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_UNUSABLE;
}
