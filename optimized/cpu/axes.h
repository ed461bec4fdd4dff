/* Rearranges the axes of views that have one shape, all in the same way. NULL views are skipped,
 * except that the first must be there. None may be empty. */
#ifndef OC_CPU_AXES_H
#define OC_CPU_AXES_H

#include "core/view.h"

/* Joins neighbouring axes that every view walks as one, and drops those of length 1. The row-major
 * order of the elements is kept, and at least one axis. */
void oc_merge_axes(oc_view *const views[], int count);

/* Orders and turns the axes so that the first view runs forward through memory. */
void oc_follow_memory(oc_view *const views[], int count);

/* Moves an axis to a later place, keeping the order of the others. */
void oc_move_axis(oc_view *const views[], int count, int from, int to);

void oc_reverse_axis(oc_view *const views[], int count, int axis);

/* These two take one view. The new axis has length 1. */
void oc_insert_axis(oc_view *view, int place);
void oc_slice_axis(oc_view *view, int axis, int64_t begin, int64_t end);

#endif
