/* An operation's operands and their roles. The library checks a call by this, and the harness makes
 * calls from it. It is data alone, so the two share no code. */
#ifndef OC_CORE_SIGNATURE_H
#define OC_CORE_SIGNATURE_H

#include <stdbool.h>

enum {
    OC_MOST_OPERANDS = 4, /* Without a gradient's dout. */
    OC_MOST_GRADIENTS = 2,
};

typedef enum {
    OC_FORM_PLAIN,
    OC_FORM_IN_PLACE,
    OC_FORM_GRADIENT, /* It takes the operands and then dout, which is shaped like the result. */
    OC_FORM_COUNT,
} oc_form;

typedef enum {
    OC_DRIVER_MAP,     /* The tensors broadcast together, to the shape of the result. */
    OC_DRIVER_GATHER,  /* The result has the indexed shape: x's, with the axis as long as the index.
                        */
    OC_DRIVER_SCATTER, /* The result is x, but for the indexed elements. */
} oc_driver;

typedef enum {
    OC_ROLE_DATA,          /* A tensor. All such have one dtype. */
    OC_ROLE_DATA_OR_SIGN,  /* The same, or a number of which only the sign counts. */
    OC_ROLE_DATA_OR_VALUE, /* The same, or a number to be stored in that dtype. */
    OC_ROLE_MASK,          /* A bool tensor. */
    OC_ROLE_VALUE,         /* A number or a tensor of rank 0, to be stored in the data's dtype. */
    OC_ROLE_AXIS,
    OC_ROLE_SLICE_INDEX,   /* Positions along the axis, in a tensor of rank 1. */
    OC_ROLE_ELEMENT_INDEX, /* The same, in a tensor of the indexed shape. */
    OC_ROLE_SOURCE,        /* Data of the indexed shape, or a number to be stored. */
    OC_ROLE_DTYPE,         /* The result's. An operation that has one also takes float8. */
    OC_ROLE_FUNCTION,
    OC_ROLE_DOUT, /* In no signature: the gradient form adds it. */
} oc_role;

/* The dtypes that x may have. Each is the oc_dtype_id of the first, and the later ones follow. */
typedef enum {
    OC_DOMAIN_ALL = 0,
    OC_DOMAIN_NUMBERS = 1,
    OC_DOMAIN_FLOATS = 6,
} oc_domain;

typedef struct {
    const char *name;
    oc_role role;
    const char *gradient; /* Its name, if the operand is differentiable. */
    bool has_second_form; /* An axis may be a tensor of rank 0, and in Python an index a list. */
} oc_parameter;

typedef struct {
    int id;                           /* Its place in the backends' tables. */
    const char *names[OC_FORM_COUNT]; /* NULL for a form that it lacks. */
    oc_driver driver;
    oc_parameter operands[OC_MOST_OPERANDS + 1]; /* Up to one without a name. */
    int target; /* x: it gives the dtype, takes the result in place and has the first gradient. */
    bool keeps_shape; /* No operand may enlarge the target, even out of place. */
    bool gives_bool;
    oc_domain domain;
} oc_signature;

/* The position of the first operand with that role, or -1. */
static inline int oc_find_role(const oc_signature *signature, oc_role role)
{
    for (int i = 0; signature->operands[i].name; i++)
        if (signature->operands[i].role == role)
            return i;
    return -1;
}

static inline int oc_find_index(const oc_signature *signature)
{
    int found = oc_find_role(signature, OC_ROLE_SLICE_INDEX);
    return found >= 0 ? found : oc_find_role(signature, OC_ROLE_ELEMENT_INDEX);
}

/* The position of the operand that has gradient number `which`, or -1. */
static inline int oc_find_differentiable(const oc_signature *signature, int which)
{
    for (int i = 0; signature->operands[i].name; i++)
        if (signature->operands[i].gradient && which-- == 0)
            return i;
    return -1;
}

/* Whether an operand of that role may have any shape that broadcasts. */
static inline bool oc_broadcasts(oc_role role)
{
    return role <= OC_ROLE_MASK;
}

static inline bool oc_may_be_number(oc_role role)
{
    return role == OC_ROLE_DATA_OR_SIGN || role == OC_ROLE_DATA_OR_VALUE || role == OC_ROLE_VALUE ||
           role == OC_ROLE_SOURCE;
}

#endif
