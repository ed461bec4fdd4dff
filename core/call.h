/* A call as a backend gets it: checked, and with any input that overlaps an output copied away.
 *
 * One overlap remains: an input may be the very same view as `out`, or as the first gradient, where
 * it lines up with it element for element. So a backend writes the second gradient before the
 * first, or in the same pass. */
#ifndef OC_CORE_CALL_H
#define OC_CORE_CALL_H

#include "core/bits.h"
#include "core/operations.h"
#include "core/view.h"

typedef struct {
    oc_element_function element; /* Either this */
    oc_block_function block;     /* or this. */
    void *user;
} oc_function;

typedef struct {
    const oc_signature *signature;
    oc_form form;

    /* By position. Under the map driver each has the result's shape, and a source has the indexed
     * shape. A number is a view of an element of `numbers`, which is host memory. */
    oc_view operands[OC_MOST_OPERANDS];
    bool is_number[OC_MOST_OPERANDS];
    oc_element numbers[OC_MOST_OPERANDS];
    oc_function function;

    int axis;      /* From 0. */
    oc_view index; /* With the indexed shape. Not for index_fill, whose index may be far longer. */

    oc_view out; /* The result, or in a gradient dout. */

    /* Each has its operand's shape, with leading axes of length 1 up to the rank of the result. */
    oc_view gradients[OC_MOST_GRADIENTS];
    int gradient_count;
} oc_call;

static inline const oc_view *oc_call_x(const oc_call *call)
{
    return &call->operands[call->signature->target];
}

/* As it was given, so that it can be checked even if x is empty. */
static inline const oc_view *oc_call_given_index(const oc_call *call)
{
    return &call->operands[oc_find_index(call->signature)];
}

/* What a scatter or a fill stores. */
static inline const oc_view *oc_call_stored(const oc_call *call)
{
    return oc_call_given_index(call) + 1;
}

static inline bool oc_call_stores_number(const oc_call *call)
{
    return call->is_number[oc_find_index(call->signature) + 1];
}

/* Of a view with x's shape: for each index, the element at position 0 of the axis. */
static inline void oc_call_base(const oc_call *call, const oc_view *view, oc_view *base)
{
    oc_view_assign(base, view);
    base->axes[call->axis].length = call->index.axes[call->axis].length;
    base->axes[call->axis].stride = 0;
    base->count = call->index.count;
}

static inline int64_t oc_call_axis_length(const oc_call *call)
{
    return oc_call_x(call)->axes[call->axis].length;
}

#endif
