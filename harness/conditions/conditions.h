/* A call's conditions, and statements about them such as "dtype=float16&y.layout!=dense". */
#ifndef HARNESS_CONDITIONS_H
#define HARNESS_CONDITIONS_H

#include "harness/base/json.h"

enum {
    MOST_CONDITIONS = 96,
    ABSENT = 15, /* In place of a value: the condition does not apply, as a number has no layout. */
};

typedef struct {
    const char *name, *values[ABSENT + 1]; /* Up to a NULL. */
    int value_count;
} condition;

/* An operation's conditions. It points into the JSON that it was parsed from. */
typedef struct {
    condition conditions[MOST_CONDITIONS];
    int count;
} vocabulary;

/* The position of a value, for each condition. */
typedef struct {
    uint8_t values[MOST_CONDITIONS];
} condition_row;

/* It holds if each term's condition has one of the values whose bits are set. */
typedef struct {
    int count;
    struct term {
        int condition;
        unsigned values;
    } terms[8];
} conjunction;

/* Each is false if the input is malformed, or names what the vocabulary lacks. */
bool vocabulary_parse(vocabulary *v, json_t *json);
bool row_parse(const vocabulary *v, const char *digits, condition_row *r);
bool term_parse(const vocabulary *v, const char *text, size_t length, struct term *t);
bool conjunction_parse(const vocabulary *v, const char *text, conjunction *c);

/* "" if the condition does not apply, or there is none of that name. */
const char *value_of(const vocabulary *v, const condition_row *r, const char *name);

/* {name: value}, of those that apply. */
json_t *row_to_json(const vocabulary *v, const condition_row *r);

static inline bool term_holds(struct term t, const condition_row *r)
{
    return t.values >> r->values[t.condition] & 1;
}

static inline bool conjunction_holds(const conjunction *c, const condition_row *r)
{
    for (int i = 0; i < c->count; i++)
        if (!term_holds(c->terms[i], r))
            return false;
    return true;
}

/* {name: [value, ...]} */
json_t *conjunction_to_json(const vocabulary *v, const conjunction *c);

/* As it is parsed. */
json_t *conjunction_to_text(const vocabulary *v, const conjunction *c);

#endif
