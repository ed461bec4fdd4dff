/* The conditions by which a kernel may pick a path, for one signature. docs/conditions.md lists
 * them. */
#ifndef HARNESS_VOCABULARY_H
#define HARNESS_VOCABULARY_H

#include "harness/conditions/rules.h"

enum {
    MOST_CONDITIONS = 40,
    MOST_RULES = 128,
    ABSENT = 15, /* In place of a value: the condition does not apply, as a number has no layout. */
    UNSET = 16,  /* It has not been chosen yet. */
};

typedef enum {
    /* These follow from the shapes alone. */
    OF_FORM,
    OF_RANK,
    OF_SIZE,
    OF_ROW,
    OF_KIND,
    OF_BROADCAST,
    OF_OWN_RANK,
    OF_AXIS,
    OF_AXIS_LENGTH,
    OF_DENSITY,
    OF_INDEX_COUNT,
    OF_REPEATS,
    OF_INDEX_KIND,
    OF_SUM,
    OF_LONG_AXES,
    LAST_GEOMETRIC = OF_LONG_AXES,

    OF_DTYPE,
    OF_RESULT_DTYPE,
    OF_NUMBER_TYPE,
    OF_LAYOUT,
    OF_ALIGNMENT,
    OF_VALUES,
    OF_TERMS,
    OF_MASK_DENSITY,
    OF_AXIS_SIGN,
    OF_AXIS_KIND,
    OF_INDEX_DTYPE,
    OF_INDEX_ORDER,
    OF_INDEX_SIGN,
    OF_FUNCTION,
    OF_FUNCTION_FORM,
    ASPECT_COUNT,
} aspect;

/* The values of the aspects that code must tell apart, in the order of their names. */
enum {
    SIZE_EMPTY,
    SIZE_HUGE = 6
};
enum {
    KIND_TENSOR,
    KIND_NUMBER
};
enum {
    NUMBER_FLOAT,
    NUMBER_INT,
    NUMBER_BOOL
};
enum {
    BROADCAST_NONE,
    BROADCAST_LEADING,
    BROADCAST_MIDDLE,
    BROADCAST_TRAILING,
    BROADCAST_ALL,
    BROADCAST_AROUND
};
enum {
    AXIS_INT,
    AXIS_TENSOR
};
enum {
    DENSE,
    PADDED,
    GAPPED,
    TRANSPOSED,
    PERMUTED,
    REVERSED,
    EXPANDED
};
enum {
    ALIGNED_64,
    ALIGNED_16,
    ALIGNED_ELEMENT
};
enum {
    ORDINARY,
    ZERO,
    EXTREME,
    SUBNORMAL,
    INFINITE,
    PLAIN_NAN,
    PAYLOAD,
    LOWEST
};
enum {
    SINGLE,
    RUN,
    ASCENDING,
    DESCENDING,
    SHUFFLED
};
enum {
    EXACT_TERMS,
    ROUNDED_TERMS
};
enum {
    SOME_TRUE,
    NONE_TRUE,
    ALL_TRUE
};
enum {
    POSITIVE,
    NEGATIVE,
    MIXED
};

/* A value for each condition. */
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

typedef struct {
    char name[32];
    aspect aspect;
    int operand; /* -1 if it is about the whole call. */
    const char *const *values;
    int value_count;
    conjunction applies; /* Its terms are all geometric. */
} condition;

typedef struct {
    int count;
    struct rule {
        conjunction when;
        const char *text;
        clause_level level;
    } rules[MOST_RULES];
} rule_list;

typedef struct {
    const oc_signature *signature;
    const operation_rules *rules;
    oc_parameter operands[MOST_OPERANDS]; /* With dout, if there is a gradient. */
    int operand_count;
    condition conditions[MOST_CONDITIONS]; /* The first is the form. */
    int count;
    rule_list clauses, relies, infeasible, unchanging, loose_nans;
    rule_list unusual; /* Many ports cannot be asked such a call. */
    rule_list views;   /* A framework without views cannot. */
    rule_list slow;    /* Such a call takes seconds in Python. */
} vocabulary;

/* Made at the first request, and kept. For the main thread only. */
const vocabulary *vocabulary_of(const operation_rules *rules);

/* Each gives -1 if there is none. */
int condition_named(const vocabulary *v, const char *name, size_t length);
int condition_for(const vocabulary *v, aspect what, int position);
int operand_with_role(const vocabulary *v, oc_role role);

/* ABSENT if there is no such condition. */
int value_of(const vocabulary *v, const condition_row *r, aspect what, int position);

condition_row row_filled_with(int value);

/* {name: value}, of those that apply. */
json_t *row_to_json(const vocabulary *v, const condition_row *r);

static inline bool is_geometric(const condition *c)
{
    return c->aspect <= LAST_GEOMETRIC;
}

/* As a tensor, it has elements of the call's dtype. */
static inline bool is_data(const oc_parameter *o)
{
    return o->role <= OC_ROLE_DATA_OR_VALUE || o->role == OC_ROLE_SOURCE;
}

/* As a number, it is converted to the call's dtype. */
static inline bool is_stored(const oc_parameter *o)
{
    return oc_may_be_number(o->role) && o->role != OC_ROLE_DATA_OR_SIGN;
}

static inline int operands_in(const vocabulary *v, oc_form form)
{
    return v->operand_count - (v->signature->names[OC_FORM_GRADIENT] && form != OC_FORM_GRADIENT);
}

#endif
