/* The commonest small call, recognised in less time than the full checks take. */
#ifndef OC_CORE_FLAT_H
#define OC_CORE_FLAT_H

#include "core/context.h"

/* Whether the tensors are valid, small, row-major and of one shape and dtype, and each after the
 * first either is the first or lies apart from it. If so, they become views of rank 1. If not, the
 * call may still be valid: only the full checks refuse. */
bool oc_flatten(const oc_context *context, int count, const DLTensor *const tensors[],
                oc_view *const views[]);

#endif
