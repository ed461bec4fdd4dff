/* The generator's tool, which is not installed.
 *
 *     opconform-rows cover OPERATION    prints a new covering array for each of its forms
 *     opconform-rows calls OPERATION    reads such rows, and prints the arguments of their calls
 *     opconform-rows signatures         prints every operation's signature, as JSON
 */
#include "harness/conditions/conjunction.h"
#include "harness/conditions/covering.h"
#include "harness/conditions/observe.h"
#include "operations/operations.h"

#include <stdlib.h>

/* Its bytes, in hexadecimal. */
static json_t *text_of_pattern(const buffer *b)
{
    size_t size = (size_t)(b->contents.count * b->type->width);
    char *text = allocate(2 * size + 1, 1);
    for (size_t i = 0; i < 2 * size; i++)
        text[i] =
            "0123456789abcdef"[((const uint8_t *)b->contents.data)[i / 2] >> (i % 2 ? 0 : 4) & 15];
    json_t *string = json_stringn_nocheck(text, 2 * size);
    free(text);
    return string;
}

static void require_conditions(const vocabulary *v, const recipe *r, const test_call *c,
                               const char *line)
{
    condition_row seen = conditions_of_call(v, r->geometry.form, c);
    for (int i = 0; i < v->count; i++) {
        /* The second call inverts a mask, and a tiny target may have no hard element left in it. */
        aspect what = v->conditions[i].aspect;
        bool may_differ = r->is_contrast && (what == OF_VALUES || what == OF_MASK_DENSITY);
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
        json_object_set_new(each, "pattern", text_of_pattern(&c.buffers[each_index]));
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
            "{s:s, s:s, s:s, s:b, s:b, s:b, s:[o, o]}", "op", v->signature->names[r.geometry.form],
            "clause", first_that_holds(&v->clauses, &r.conditions)->text, "level",
            level_names[level_of_row(v, &r.conditions)], "quick", is_quick, "unchanging",
            first_that_holds(&v->unchanging, &r.conditions) != NULL, "rounded",
            value_of(v, &r.conditions, OF_TERMS, -1) == ROUNDED_TERMS, "calls", first,
            call_of(v, &r, line));
        json_dumpf(entry, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(entry);
    }
    free(line);
}

static json_t *describe_signature(const oc_signature *s)
{
    static const char *const roles[] = {"data",   "data-or-sign", "data-or-value", "mask",
                                        "value",  "axis",         "slice-index",   "element-index",
                                        "source", "dtype",        "function"};
    json_t *operands = json_array();
    for (const oc_parameter *o = s->operands; o->name; o++)
        json_array_append_new(operands,
                              json_pack("[s, s, s?]", o->name, roles[o->role], o->gradient));
    return json_pack("{s:[s, s?, s?], s:o, s:b, s:b, s:i, s:b}", "names", s->names[OC_FORM_PLAIN],
                     s->names[OC_FORM_IN_PLACE], s->names[OC_FORM_GRADIENT], "operands", operands,
                     "gathers", s->driver == OC_DRIVER_GATHER, "keeps_shape", s->keeps_shape,
                     "first_dtype", s->domain, "gives_bool", s->gives_bool);
}

static int print_signatures(void)
{
    json_t *all = json_array();
    for (const operation_family *const *each = operations.operations; *each; each++)
        json_array_append_new(all, describe_signature((*each)->rules.signature));
    int status = json_dumpf(all, stdout, 0);
    json_decref(all);
    return status == 0 ? EXIT_SUCCESS : EXIT_UNUSABLE;
}

int main(int argc, char **argv)
{
    if (argc == 2 && equal(argv[1], "signatures"))
        return print_signatures();
    const operation_family *family =
        argc == 3 ? family_of_operation(&operations, argv[2], &(oc_form){0}) : NULL;
    if (!family || !(equal(argv[1], "cover") || equal(argv[1], "calls")))
        die("usage: %s cover|calls OPERATION, or signatures", argv[0]);
    const vocabulary *v = vocabulary_of(&family->rules);
    if (equal(argv[1], "calls"))
        print_calls(v);
    for (oc_form form = 0; equal(argv[1], "cover") && form < OC_FORM_COUNT; form++)
        if (family->rules.signature->names[form])
            print_covering_array(stdout, v, form);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_UNUSABLE;
}
