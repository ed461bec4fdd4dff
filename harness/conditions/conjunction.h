/* Statements about conditions, such as "dtype=float16,bfloat16&y.layout!=dense". */
#ifndef HARNESS_CONJUNCTION_H
#define HARNESS_CONJUNCTION_H

#include "harness/conditions/vocabulary.h"

/* One term, of `length` characters. False if the vocabulary lacks its condition or a value. */
bool term_parse(const vocabulary *v, const char *text, size_t length, struct term *t);

/* For the program's own text, in which a mistake is fatal. */
conjunction conjunction_parse(const vocabulary *v, const char *text);

/* An ABSENT or UNSET value satisfies no term. */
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

void add_rule(rule_list *list, struct rule added);
void add_rules_from_level(rule_list *list, const rule_list *more, clause_level lowest);

/* NULL if none holds. */
const struct rule *first_that_holds(const rule_list *list, const condition_row *r);

/* The highest level that a call with these conditions may rely on. */
clause_level level_of_row(const vocabulary *v, const condition_row *r);

/* {name: [value, ...]} */
json_t *conjunction_to_json(const vocabulary *v, const conjunction *c);

/* As it is parsed. */
json_t *conjunction_to_text(const vocabulary *v, const conjunction *c);

#endif
