#include "harness/conditions/conditions.h"

#include <ctype.h>
#include <string.h>

/* These words go into patterns, so none may hold a character that means something there. */
static bool is_word(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_-+.", text[length])))
        length++;
    return length > 0 && length < 64 && !text[length];
}

bool vocabulary_parse(vocabulary *v, json_t *json)
{
    const char *name;
    json_t *values;
    json_object_foreach (json, name, values) {
        if (v->count == MOST_CONDITIONS || !is_word(name) || json_array_size(values) > ABSENT)
            return false;
        condition *c = &v->conditions[v->count++];
        c->name = name;
        FOR_EACH (value, values)
            if (!is_word(c->values[c->value_count++] = text_of(value)))
                return false;
    }
    return true;
}

bool row_parse(const vocabulary *v, const char *digits, condition_row *r)
{
    static const char hexadecimal[] = "0123456789abcdef";
    memset(r->values, ABSENT, sizeof r->values);
    if (strspn(digits, hexadecimal) != (size_t)v->count || digits[v->count])
        return false;
    for (int i = 0; i < v->count; i++) {
        r->values[i] = (uint8_t)(strchr(hexadecimal, digits[i]) - hexadecimal);
        if (r->values[i] != ABSENT && r->values[i] >= v->conditions[i].value_count)
            return false;
    }
    return true;
}

static int condition_named(const vocabulary *v, const char *name, size_t length)
{
    for (int i = 0; i < v->count; i++)
        if (strncmp(v->conditions[i].name, name, length) == 0 && !v->conditions[i].name[length])
            return i;
    return -1;
}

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

bool conjunction_parse(const vocabulary *v, const char *text, conjunction *c)
{
    *c = (conjunction){0};
    for (size_t length; *text; text += length + (text[length] == '&')) {
        length = strcspn(text, "&");
        if (c->count == COUNT_OF(c->terms) || !term_parse(v, text, length, &c->terms[c->count++]))
            return false;
    }
    return true;
}

const char *value_of(const vocabulary *v, const condition_row *r, const char *name)
{
    int i = condition_named(v, name, strlen(name));
    return i < 0 || r->values[i] == ABSENT ? "" : v->conditions[i].values[r->values[i]];
}

json_t *row_to_json(const vocabulary *v, const condition_row *r)
{
    json_t *object = json_object();
    for (int i = 0; i < v->count; i++)
        if (r->values[i] != ABSENT)
            json_object_set_new_nocheck(object, v->conditions[i].name,
                                        json_string_nocheck(v->conditions[i].values[r->values[i]]));
    return object;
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
