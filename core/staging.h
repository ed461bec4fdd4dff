/* Private copies of inputs that overlap an output, so that they are read before it is written. */
#ifndef OC_CORE_STAGING_H
#define OC_CORE_STAGING_H

#include "core/context.h"

/* Starts with a count of 0. */
typedef struct {
    int count;
    void *copies[OC_MOST_OPERANDS + 1];
} oc_staging;

/* Points `input` at a copy if it shares memory with `output`. */
oc_status oc_stage(oc_context *context, oc_staging *staging, oc_view *input, const oc_view *output);

/* Returns `status`, or if that is OC_OK, its own. */
oc_status oc_staging_release(oc_context *context, oc_staging *staging, oc_status status);

#endif
