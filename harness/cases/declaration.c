#include "harness/cases/declaration.h"

#include "harness/cases/case.h"

#include <stdlib.h>

static bool parse(declaration *d, json_t *json)
{
    const json_t *forms = json_object_get(json, "forms"), *tests = json_object_get(json, "tests");
    bool sound = vocabulary_parse(&d->vocabulary, json_object_get(json, "conditions")) &&
                 json_array_size(tests) > 0 && json_array_size(tests) <= MOST_TESTS;
    for (int form = 0; form < FORM_COUNT; form++) {
        d->forms[form] = json_string_value(json_array_get(forms, (size_t)form));
        sound &= d->forms[form] ? is_plain_name(d->forms[form]) : form > 0;
    }
    for (; sound && d->test_count < (int)json_array_size(tests); d->test_count++) {
        const json_t *test = json_array_get(tests, (size_t)d->test_count);
        sound = is_plain_name(d->tests[d->test_count].clause = text_of(json_array_get(test, 1))) &&
                conjunction_parse(&d->vocabulary, text_of(json_array_get(test, 0)),
                                  &d->tests[d->test_count].when);
    }
    d->name = d->forms[0];
    d->wrapping_clause = json_string_value(json_object_get(json, "wrapping_clause"));
    return sound && (!d->wrapping_clause || is_plain_name(d->wrapping_clause));
}

/* Rows hold positions, so the order of the conditions counts, which json_equal() ignores. */
static bool are_equal(const declaration *a, const declaration *b)
{
    bool same = json_equal(a->json, b->json);
    for (int i = 0; same && i < a->vocabulary.count; i++)
        same = equal(a->vocabulary.conditions[i].name, b->vocabulary.conditions[i].name);
    return same;
}

declaration *declarations_add(declaration **list, json_t *json)
{
    declaration parsed = {.json = json};
    if (!parse(&parsed, json))
        return NULL;
    while (*list && !are_equal(*list, &parsed))
        list = &(*list)->next;
    if (!*list) {
        *list = memcpy(allocate(1, sizeof parsed), &parsed, sizeof parsed);
        json_incref(json);
    }
    return *list;
}

void declarations_free(declaration *list)
{
    for (declaration *next; list; list = next) {
        next = list->next;
        json_decref(list->json);
        free(list);
    }
}

int form_of(const declaration *d, const char *function)
{
    for (int form = 0; form < FORM_COUNT; form++)
        if (d->forms[form] && equal(d->forms[form], function))
            return form;
    return -1;
}

const declaration *declaration_of(const declaration *list, const char *function)
{
    while (list && form_of(list, function) < 0)
        list = list->next;
    return list;
}

int operand_with_role(const declaration *d, const char *role)
{
    int position = 0;
    const char *name;
    json_t *own;
    json_object_foreach (json_object_get(d->json, "operands"), name, own) {
        if (equal(text_of(own), role))
            return position;
        position++;
    }
    return -1;
}

const char *clause_tested(const declaration *d, const condition_row *r)
{
    int i = 0;
    while (i < d->test_count - 1 && !conjunction_holds(&d->tests[i].when, r))
        i++;
    return d->tests[i].clause;
}
