/* The list of operations, from which every table of them is made. */
#ifndef OC_CORE_OPERATIONS_H
#define OC_CORE_OPERATIONS_H

#include "core/signature.h"

/* These have public functions, and kernels in every backend. */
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

/* Only the reference has those that are added here, each as X(name). */
#define OC_EVERY_OPERATION(X) OC_OPERATIONS(X)

#define OC_NUMBER_OPERATION(name) OC_ID_##name,
enum {
    OC_EVERY_OPERATION(OC_NUMBER_OPERATION)
    OC_OPERATION_COUNT = OC_ID_astype + 1 /* Of the public ones. */
};

#define OC_DECLARE_SIGNATURE(name) extern const oc_signature oc_##name##_signature;
OC_EVERY_OPERATION(OC_DECLARE_SIGNATURE)

/* By id, and then NULL. */
extern const oc_signature *const oc_signatures[];

#endif
