/* What a case file says of an operation. The harness knows nothing else of any. */
#ifndef HARNESS_DECLARATION_H
#define HARNESS_DECLARATION_H

#include "harness/conditions/conditions.h"

enum {
    FORM_COUNT = 3, /* The plain one, in place, and the gradient. */
    FORM_GRADIENT = 2,
    MOST_TESTS = 16,
};

typedef struct declaration declaration;
struct declaration {
    const char *name, *forms[FORM_COUNT]; /* NULL for a form that it lacks. */
    json_t *json;
    vocabulary vocabulary;
    int test_count;
    struct {
        conjunction when;
        const char *clause;
    } tests[MOST_TESTS];
    const char *wrapping_clause; /* Unless NULL, refusing a negative index breaks this alone. */
    bool is_users;               /* --operations declares it, so a run must judge it. */
    declaration *next;
};

/* Appends one to the list, unless that has its equal. Returns it; NULL if it is malformed. */
declaration *declarations_add(declaration **list, json_t *json);
void declarations_free(declaration *list);

/* The first in the list that has a form of that name, or NULL. */
const declaration *declaration_of(const declaration *list, const char *function);

/* -1 if it has none of that name. */
int form_of(const declaration *d, const char *function);

/* The position of the first operand with that role, or -1. */
int operand_with_role(const declaration *d, const char *role);

/* That which a plain call with these conditions tests. */
const char *clause_tested(const declaration *d, const condition_row *r);

#endif
