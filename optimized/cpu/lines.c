#include "optimized/cpu/lines.h"

#include "optimized/cpu/axes.h"
#include "optimized/cpu/plan.h"

#include <stdlib.h>

enum {
    VIEWS = 4
};

void oc_lines_arrange(oc_lines *l, const oc_view *source, const oc_view *target,
                      const oc_view *plain, const oc_view *index, int axis, int64_t wrap)
{
    const oc_view *given[VIEWS] = {source, target, plain, index};
    oc_view *views[VIEWS] = {&l->source, &l->target, &l->plain, &l->index};
    l->traffic = source == target ? -oc_traffic_of(source) : 0;
    for (int i = 0; i < VIEWS; i++) {
        l->traffic += oc_traffic_of(given[i]);
        oc_view_assign(views[i], given[i]);
        views[i]->axes[axis] = (struct oc_axis){1, 0};
    }
    oc_follow_memory(views, VIEWS);
    oc_merge_axes(views, VIEWS);
    int last = l->source.rank;
    for (int i = 0; i < VIEWS; i++) {
        oc_insert_axis(views[i], last - 1);
        views[i]->axes[last - 1] = given[i]->axes[axis];
    }
    l->wrap = wrap;
    l->axis_length = source->axes[axis].length;
    l->index_length = index->axes[axis].length;
    l->lines = l->source.axes[last].length;
    l->matrices = source->count / l->axis_length / l->lines;
    l->share_indices = true;
    for (int other = 0; other <= last; other++)
        l->share_indices &= other == last - 1 || l->index.axes[other].stride == 0;
    l->across = l->lines > 1 && l->source.axes[last].stride < llabs(source->axes[axis].stride);
}
