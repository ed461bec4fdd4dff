#include "harness/base/json.h"

#include "harness/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *text_of(const json_t *value)
{
    const char *text = json_string_value(value);
    return text ? text : "";
}

const char *text_at(const json_t *object, const char *key)
{
    return text_of(json_object_get(object, key));
}

int64_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool lists_text(const json_t *array, const char *text)
{
    FOR_EACH (item, array)
        if (equal(text_of(item), text))
            return true;
    return false;
}

json_t *safe_string(const char *bytes)
{
    AUTO_FREE char *text = format("%s", bytes);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t')
            *c = '?';
    json_t *string = json_string(text);
    if (!string) {
        for (char *c = text; *c; c++)
            if ((unsigned char)*c > '~')
                *c = '?';
        string = json_string(text);
    }
    return string;
}

json_t *vformatted(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        die("out of memory");
    json_t *string = safe_string(text);
    free(text);
    return string;
}

json_t *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *string = vformatted(format, arguments);
    va_end(arguments);
    return string;
}

static int compare_items(const void *a, const void *b, void *compare)
{
    return (*(json_order **)compare)(*(json_t *const *)a, *(json_t *const *)b);
}

json_t *sort_array(json_t *array, json_order *compare)
{
    size_t count = json_array_size(array);
    json_t **items = allocate(count, sizeof(json_t *));
    FOR_EACH (item, array)
        items[item_index] = json_incref(item);
    qsort_r(items, count, sizeof(json_t *), compare_items, &compare);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, items[i]);
    free(items);
    return array;
}

static int compare_texts(const json_t *a, const json_t *b)
{
    return strcmp(text_of(a), text_of(b));
}

json_t *sorted_keys(const json_t *object)
{
    const char *key;
    json_t *keys = json_array(), *unused;
    json_object_foreach ((json_t *)object, key, unused)
        json_array_append_new(keys, json_string(key));
    return sort_array(keys, compare_texts);
}

json_t *joined(const json_t *texts, const char *separator)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    FOR_EACH (each, texts)
        fprintf(stream, "%s%s", each_index ? separator : "", text_of(each));
    return text_end(&text);
}

json_t *integer_array(const int64_t *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

json_t *finite_or_null(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *member_or(json_t *object, const char *key, json_t *empty)
{
    if (!json_object_get(object, key))
        json_object_set(object, key, empty);
    json_decref(empty);
    return json_object_get(object, key);
}

void add_to_count(json_t *object, const char *key, int64_t amount)
{
    json_object_set_new(object, key, json_integer(integer_at(object, key) + amount));
}

bool unpack(const json_t *value, problem *p, const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex((json_t *)value, &error, 0, format, arguments);
    va_end(arguments);
    return status == 0 || REJECT(p, "%s", error.text);
}
