/* Checks that every operation makes. `name` is the argument's name in the error message. */
#ifndef OC_CORE_ARGUMENTS_H
#define OC_CORE_ARGUMENTS_H

#include "core/context.h"
#include "core/number.h"

/* Reads only the rank and the lengths. */
oc_status oc_check_shape(oc_context *context, const char *name, const DLTensor *tensor,
                         oc_view *view);

oc_status oc_check_dtype(oc_context *context, const char *name, DLDataType given,
                         const oc_dtype **dtype);

/* Sets the count of a view that has its shape and dtype. */
oc_status oc_count_elements(oc_context *context, const char *name, oc_view *view);

oc_status oc_check_input(oc_context *context, const char *name, const DLTensor *tensor,
                         oc_view *view);

/* An input with the shape and dtype of `like`. */
oc_status oc_check_input_like(oc_context *context, const char *name, const DLTensor *tensor,
                              const oc_view *like, oc_view *view);

/* As oc_check_input_like(), and it must not overlap itself. */
oc_status oc_check_output(oc_context *context, const char *name, const DLTensor *tensor,
                          const oc_view *like, oc_view *view);

/* Of two outputs. */
oc_status oc_check_apart(oc_context *context, const char *name, const oc_view *view,
                         const char *other_name, const oc_view *other);

#endif
