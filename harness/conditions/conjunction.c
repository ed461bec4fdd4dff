#include "harness/conditions/conjunction.h"

#include <string.h>

static int value_named(const condition *c, const char *name, size_t length)
{
    for (int i = 0; i < c->value_count; i++)
        if (strlen(c->values[i]) == length && strncmp(c->values[i], name, length) == 0)
            return i;
    return -1;
}

bool term_parse(const vocabulary *v, const char *text, size_t length, struct term *t)
{
    const char *end = text + length, *separator = memchr(text, '=', length);
    if (!separator || separator == text)
        return false;
    bool is_negated = separator[-1] == '!';
    *t = (struct term){condition_named(v, text, (size_t)(separator - text) - is_negated), 0};
    if (t->condition < 0)
        return false;
    const condition *c = &v->conditions[t->condition];
    while (separator) {
        const char *name = separator + 1;
        separator = memchr(name, ',', (size_t)(end - name));
        int value = value_named(c, name, (size_t)((separator ? separator : end) - name));
        if (value < 0)
            return false;
        t->values |= 1U << value;
    }
    t->values ^= is_negated ? (1U << c->value_count) - 1 : 0;
    return true;
}

conjunction conjunction_parse(const vocabulary *v, const char *text)
{
    conjunction c = {0};
    for (const char *rest = text; *rest; rest += *rest == '&') {
        size_t length = strcspn(rest, "&");
        if (c.count == COUNT_OF(c.terms) || !term_parse(v, rest, length, &c.terms[c.count++]))
            die("the signature of %s has the bad condition \"%s\"", v->signature->names[0], text);
        rest += length;
    }
    return c;
}

void add_rule(rule_list *list, struct rule added)
{
    if (list->count == MOST_RULES)
        die("a signature has more than %d rules", MOST_RULES);
    list->rules[list->count++] = added;
}

void add_rules_from_level(rule_list *list, const rule_list *more, clause_level lowest)
{
    for (const struct rule *each = more->rules; each < more->rules + more->count; each++)
        if (each->level >= lowest)
            add_rule(list, *each);
}

const struct rule *first_that_holds(const rule_list *list, const condition_row *r)
{
    for (const struct rule *each = list->rules; each < list->rules + list->count; each++)
        if (conjunction_holds(&each->when, r))
            return each;
    return NULL;
}

clause_level level_of_row(const vocabulary *v, const condition_row *r)
{
    clause_level level = LEVEL_CORE;
    for (const struct rule *each = v->relies.rules; each < v->relies.rules + v->relies.count;
         each++)
        if (each->level > level && conjunction_holds(&each->when, r))
            level = each->level;
    return level;
}

json_t *conjunction_to_json(const vocabulary *v, const conjunction *c)
{
    json_t *when = json_object();
    for (const struct term *t = c->terms; t < c->terms + c->count; t++) {
        const condition *about = &v->conditions[t->condition];
        json_t *values = member_or(when, about->name, json_array());
        for (int i = 0; i < about->value_count; i++)
            if (t->values >> i & 1)
                json_array_append_new(values, json_string(about->values[i]));
    }
    return when;
}

json_t *conjunction_to_text(const vocabulary *v, const conjunction *c)
{
    json_t *terms = json_array();
    for (const struct term *t = c->terms; t < c->terms + c->count; t++) {
        const condition *about = &v->conditions[t->condition];
        int count = __builtin_popcount(t->values);
        bool is_negated = 3 * count > 2 * about->value_count && count < about->value_count;
        json_t *names = json_array();
        for (int i = 0; i < about->value_count; i++)
            if ((t->values >> i & 1) != is_negated)
                json_array_append_new(names, json_string(about->values[i]));
        json_t *list = joined(names, ",");
        json_array_append_new(
            terms, formatted("%s%s=%s", about->name, is_negated ? "!" : "", text_of(list)));
        json_decref(list);
        json_decref(names);
    }
    json_t *text = joined(terms, "&");
    json_decref(terms);
    return text;
}
