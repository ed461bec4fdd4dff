/* What the semantics add to an operation's signature. Its conditions, its covering arrays and its
 * random calls all follow from the two. */
#ifndef HARNESS_RULES_H
#define HARNESS_RULES_H

#include "core/signature.h"
#include "harness/base/finding.h"

enum {
    MOST_OPERANDS = OC_MOST_OPERANDS + 1 /* With a gradient's dout. */
};

/* For use in a statement. */
#define FLOAT_DTYPES "float32,float64,float16,bfloat16"
#define INTEGER_DTYPES "int32,int64,int16,int8,uint8"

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
    const oc_signature *signature;
    const char *const *functions; /* Those of the catalogue that a function operand may be. */

    const statement *clauses;    /* A call tests the first that holds. */
    const statement *relies;     /* It may rely on each that holds. */
    const statement *infeasible; /* Beyond what the roles imply. The text is the reason. */
    const statement *unchanging; /* A right result may equal its input, and hide a skipped write. */
    const statement
        *loose_nans; /* The text is the comparison rule, if the usual one is too tight. */
    const twist *twists;

    /* Unless NULL, refusing a negative index breaks this clause alone. */
    const char *wrapping_clause;
} operation_rules;

#endif
