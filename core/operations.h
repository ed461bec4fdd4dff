/* The list of operations, from which every table of them is made. */
#ifndef OC_CORE_OPERATIONS_H
#define OC_CORE_OPERATIONS_H

#include "core/signature.h"

/* These have public functions, and kernels in every backend. reference/request.c has the rest. */
#define OC_OPERATIONS(X)                                                                           \
    X(copysign)                                                                                    \
    X(index_fill)                                                                                  \
    X(apply)                                                                                       \
    X(signbit)                                                                                     \
    X(negative)                                                                                    \
    X(abs)                                                                                         \
    X(where)                                                                                       \
    X(masked_fill)                                                                                 \
    X(index_select)                                                                                \
    X(gather)                                                                                      \
    X(scatter)                                                                                     \
    X(astype)

#define OC_NUMBER_OPERATION(name) OC_ID_##name,
enum {
    OC_OPERATIONS(OC_NUMBER_OPERATION) OC_OPERATION_COUNT
};

#define OC_DECLARE_SIGNATURE(name) extern const oc_signature oc_##name##_signature;
OC_OPERATIONS(OC_DECLARE_SIGNATURE)

/* By id, and then NULL. */
extern const oc_signature *const oc_signatures[];

#endif
