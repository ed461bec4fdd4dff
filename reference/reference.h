/* The reference backend: one element at a time, written to be read beside docs/semantics.md. */
#ifndef OC_REFERENCE_REFERENCE_H
#define OC_REFERENCE_REFERENCE_H

#include "core/context.h"

/* The elements that line up at one position of the result. */
typedef struct {
    const oc_dtype *dtype, *result_dtype;
    uint64_t operands[OC_MOST_OPERANDS], dout;
} oc_elements;

typedef uint64_t oc_element_rule(const oc_elements *given);

typedef struct {
    /* Either an element of the result, and a term of each gradient, */
    oc_element_rule *result, *terms[OC_MOST_GRADIENTS];
    /* or the whole call. */
    oc_kernel *forward, *gradient;
} oc_reference_operation;

#define OC_DECLARE_REFERENCE(name) extern const oc_reference_operation oc_reference_##name;
OC_OPERATIONS(OC_DECLARE_REFERENCE)

#endif
