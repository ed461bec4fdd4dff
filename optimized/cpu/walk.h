/* One thread's walk over a plan, a range of elements at a time, whatever the layouts. */
#ifndef OC_CPU_WALK_H
#define OC_CPU_WALK_H

#include "optimized/cpu/cursor.h"
#include "optimized/cpu/plan.h"

typedef struct {
    const oc_plan *plan;
    oc_row row;
    oc_lead leads[OC_ROLES];
    oc_cursor cursors[OC_ROLES];
} oc_walk;

void oc_walk_open(oc_walk *walk, const oc_plan *plan);

/* Points the walk's row at a range of the inputs. */
void oc_walk_read(oc_walk *walk, int64_t start, int64_t count);

/* Runs the kernel on the range that was just read, into the output. */
void oc_walk_write(oc_walk *walk, int64_t start, int64_t count);

#endif
