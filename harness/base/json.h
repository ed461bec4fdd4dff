/* Short forms for Jansson. */
#ifndef HARNESS_JSON_H
#define HARNESS_JSON_H

#include "harness/base/base.h"

#include <jansson.h>

/* A member's value, or "", 0 or false if there is none of that type. */
const char *text_at(const json_t *object, const char *key);
int64_t integer_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);

/* An array's item, or "" if it is not a string. */
const char *text_of(const json_t *value);
bool lists_text(const json_t *array, const char *text);

/* A string from other people's bytes. Those that are not text become '?'. */
json_t *safe_string(const char *bytes);
json_t *formatted(const char *format, ...) PRINTF_LIKE(1);
json_t *vformatted(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Sorts it in place, and returns it. */
typedef int json_order(const json_t *a, const json_t *b);
json_t *sort_array(json_t *array, json_order *compare);

/* An array of the object's keys, in the order of strcmp(). */
json_t *sorted_keys(const json_t *object);

/* "a, b, c" for the separator ", ". */
json_t *joined(const json_t *texts, const char *separator);

json_t *integer_array(const int64_t *values, int count);

/* JSON has no infinity and no NaN. */
json_t *finite_or_null(double number);

/* For a flag that is left out unless it is set. */
static inline json_t *true_or_null(bool flag)
{
    return flag ? json_true() : NULL;
}

/* The member, after setting it to `empty` if it was absent. Takes the reference to `empty`. */
json_t *member_or(json_t *object, const char *key, json_t *empty);
void add_to_count(json_t *object, const char *key, int64_t amount);

/* json_unpack(), with the cause of a failure in `p`. */
bool unpack(const json_t *value, problem *p, const char *format, ...);

/* Declares `item`, and `item_index` after its name. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare.
#define FOR_EACH(item, array)                                                                      \
    for (json_t * item, **item##_once = &item; item##_once; item##_once = NULL)                    \
        for (size_t item##_index = 0; (item = json_array_get(array, item##_index)); item##_index++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
