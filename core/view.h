/* A checked tensor: its sizes and offsets are known to fit in 64 bits. */
#ifndef OC_CORE_VIEW_H
#define OC_CORE_VIEW_H

#include "core/dtype.h"

typedef struct {
    char *data; /* The first element. */
    const oc_dtype *dtype;
    int64_t count;
    int rank;
    struct oc_axis {
        int64_t length;
        int64_t stride; /* In bytes; 0 where the length is 1 or the view is empty. */
    } axes[OC_MAX_RANK];
} oc_view;

/* Copies only the axes in use, which matters in a call of a few elements. */
static inline void oc_view_assign(oc_view *to, const oc_view *from)
{
    to->data = from->data;
    to->dtype = from->dtype;
    to->count = from->count;
    to->rank = from->rank;
    for (int axis = 0; axis < from->rank; axis++)
        to->axes[axis] = from->axes[axis];
}

/* A view of rank 0. */
void oc_view_scalar(oc_view *view, const oc_dtype *dtype, void *data);

/* Keeps the shape, and makes the view row-major at `data`. */
void oc_view_make_dense(oc_view *view, void *data);

/* Gives the view the shape of `target`, to which it must be broadcastable. */
void oc_view_broadcast(oc_view *view, const oc_view *target);

bool oc_view_same_shape(const oc_view *a, const oc_view *b);

typedef struct {
    char text[160];
} oc_shape_text;

/* "[2, 3]", cut short with "..." if need be. */
oc_shape_text oc_shape_format(const oc_view *view);

#endif
