#include "optimized/cpu/axes.h"

static bool continues(oc_view *const views[], int count, int outer, int inner)
{
    for (int i = 0; i < count; i++) {
        int64_t span;
        if (views[i] && (__builtin_mul_overflow(views[i]->axes[inner].stride,
                                                views[i]->axes[inner].length, &span) ||
                         span != views[i]->axes[outer].stride))
            return false;
    }
    return true;
}

void oc_merge_axes(oc_view *const views[], int count)
{
    int kept = 0;
    for (int axis = 0; axis < views[0]->rank; axis++) {
        if (views[0]->axes[axis].length == 1)
            continue;
        bool joins = kept > 0 && continues(views, count, kept - 1, axis);
        kept += !joins;
        for (int i = 0; i < count; i++) {
            if (!views[i])
                continue;
            struct oc_axis *into = &views[i]->axes[kept - 1], it = views[i]->axes[axis];
            *into = (struct oc_axis){joins ? into->length * it.length : it.length, it.stride};
        }
    }
    for (int i = 0; i < count; i++) {
        if (!views[i])
            continue;
        if (kept == 0)
            views[i]->axes[0] = (struct oc_axis){1, views[i]->dtype->width};
        views[i]->rank = kept ? kept : 1;
    }
}

void oc_move_axis(oc_view *const views[], int count, int from, int to)
{
    for (int i = 0; i < count; i++) {
        if (!views[i])
            continue;
        struct oc_axis moved = views[i]->axes[from];
        for (int axis = from; axis < to; axis++)
            views[i]->axes[axis] = views[i]->axes[axis + 1];
        views[i]->axes[to] = moved;
    }
}

void oc_reverse_axis(oc_view *const views[], int count, int axis)
{
    for (int i = 0; i < count; i++) {
        if (!views[i])
            continue;
        struct oc_axis *it = &views[i]->axes[axis];
        views[i]->data += (it->length - 1) * it->stride;
        it->stride = -it->stride;
    }
}

void oc_follow_memory(oc_view *const views[], int count)
{
    const oc_view *leader = views[0];
    for (int axis = leader->rank - 1; axis >= 0; axis--) {
        if (leader->axes[axis].stride < 0)
            oc_reverse_axis(views, count, axis);
        int place = axis;
        while (place + 1 < leader->rank &&
               leader->axes[place + 1].stride > leader->axes[axis].stride)
            place++;
        oc_move_axis(views, count, axis, place);
    }
}

void oc_insert_axis(oc_view *view, int place)
{
    for (int axis = view->rank++; axis > place; axis--)
        view->axes[axis] = view->axes[axis - 1];
    view->axes[place] = (struct oc_axis){1, 0};
}

void oc_slice_axis(oc_view *view, int axis, int64_t begin, int64_t end)
{
    struct oc_axis *it = &view->axes[axis];
    view->data += begin * it->stride;
    view->count = view->count / it->length * (end - begin);
    it->length = end - begin;
}
