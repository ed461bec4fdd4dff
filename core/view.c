#include "core/view.h"

#include <inttypes.h>
#include <stdio.h>

void oc_view_scalar(oc_view *view, const oc_dtype *dtype, void *data)
{
    view->data = data;
    view->dtype = dtype;
    view->count = 1;
    view->rank = 0;
}

void oc_view_make_dense(oc_view *view, void *data)
{
    int64_t stride = view->count ? view->dtype->width : 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        view->axes[axis].stride = view->axes[axis].length == 1 ? 0 : stride;
        stride *= view->axes[axis].length;
    }
    view->data = data;
}

void oc_view_broadcast(oc_view *view, const oc_view *target)
{
    int added = target->rank - view->rank;
    for (int axis = target->rank - 1; axis >= 0; axis--) {
        bool moves = axis >= added && target->count != 0;
        view->axes[axis].stride = moves ? view->axes[axis - added].stride : 0;
        view->axes[axis].length = target->axes[axis].length;
    }
    view->rank = target->rank;
    view->count = target->count;
}

bool oc_view_same_shape(const oc_view *a, const oc_view *b)
{
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->axes[axis].length != b->axes[axis].length)
            return false;
    return true;
}

oc_shape_text oc_shape_format(const oc_view *view)
{
    const size_t longest_item = sizeof ", 9223372036854775807, ...]";
    oc_shape_text shape = {"["};
    size_t used = 1;
    int axis = 0;
    for (; axis < view->rank && used + longest_item <= sizeof shape.text; axis++)
        used += (size_t)snprintf(shape.text + used, sizeof shape.text - used, "%s%" PRId64,
                                 axis ? ", " : "", view->axes[axis].length);
    snprintf(shape.text + used, sizeof shape.text - used, "%s", axis < view->rank ? ", ...]" : "]");
    return shape;
}
