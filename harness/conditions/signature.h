/* What is particular to an operation. Its conditions, its covering arrays and its random calls all
 * follow from this. */
#ifndef HARNESS_SIGNATURE_H
#define HARNESS_SIGNATURE_H

#include "harness/base/finding.h"

enum {
    MOST_OPERANDS = 6 /* With a gradient's dout. */
};

typedef enum {
    FORM_PLAIN,
    FORM_IN_PLACE,
    FORM_GRADIENT, /* It takes the operands and then dout, which is shaped like the result. */
    FORM_COUNT,
} call_form;

typedef enum {
    ROLE_DATA,           /* A tensor. All such broadcast together, to the shape of the result. */
    ROLE_DATA_OR_NUMBER, /* The same, or a number of any size. */
    ROLE_VALUE,          /* A number or a tensor of rank 0, to be stored in the result's dtype. */
    ROLE_AXIS,
    ROLE_INDEX, /* Positions along the axis, in a tensor of rank 1. */
    ROLE_FUNCTION,
    ROLE_DOUT,
} operand_role;

typedef struct {
    const char *name;
    operand_role role;
    const char *gradient;         /* Its name, if the operand is differentiable. */
    const char *const *functions; /* Those of the catalogue that a ROLE_FUNCTION may be. */
} operand_spec;

/* For use in a statement. */
#define FLOAT_DTYPES "float32,float64,float16,bfloat16"

/* `when` is written as in an expectations file: "dtype=float16,bfloat16&y=number". */
typedef struct {
    const char *when, *text;
    clause_level level; /* Of the clause, where the text names one. */
} statement;

/* A way to make a valid call into one that is unusual or must be refused. */
typedef enum {
    TWIST_SHAPE,    /* An axis is one too long. */
    TWIST_DTYPE,    /* A tensor has another dtype. */
    TWIST_RANGE,    /* An axis or an index is out of range, or a number is any at all. */
    TWIST_RANK,     /* An index has rank 2. */
    TWIST_GRADIENT, /* A tensor needs one. */
    TWIST_BITS,     /* A gradient that is not a sum is compared bit for bit. */
} twist_kind;

typedef struct {
    const char *operand;
    twist_kind kind;
    const char *clause;
    clause_level level;
} twist;

/* Each list ends with a zeroed entry. */
typedef struct {
    const char *names[FORM_COUNT]; /* NULL for a form that it lacks. */
    operand_spec operands[MOST_OPERANDS];
    int target; /* The operand that has the result's dtype, and takes the result in place. */

    const statement *clauses;    /* A call tests the first that holds. */
    const statement *relies;     /* It may rely on each that holds. */
    const statement *infeasible; /* Beyond what the roles imply. The text is the reason. */
    const statement *unchanging; /* A right result may equal its input, and hide a skipped write. */
    const twist *twists;
} signature;

#endif
