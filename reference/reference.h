/* The reference backend: one element at a time, written to be read beside docs/semantics.md. */
#ifndef OC_REFERENCE_REFERENCE_H
#define OC_REFERENCE_REFERENCE_H

#include "core/context.h"

oc_status oc_reference_copysign(oc_context *context, const oc_view *x, const oc_view *y,
                                bool negative, const oc_view *out);
oc_status oc_reference_copysign_grad(oc_context *context, const oc_view *x, const oc_view *y,
                                     bool negative, const oc_view *dout, const oc_view *dx);
oc_status oc_reference_index_fill(oc_context *context, const oc_view *x,
                                  const oc_selection *selection, uint64_t value_bits,
                                  const oc_view *out);
oc_status oc_reference_index_fill_grad(oc_context *context, const oc_view *dout,
                                       const oc_selection *selection, const oc_view *dx,
                                       const oc_view *dvalue);
oc_status oc_reference_apply(oc_context *context, const oc_view *x, const oc_function *f,
                             const oc_view *out);

#endif
