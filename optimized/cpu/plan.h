/* How a job is to be run: the order of its axes, and its use of the cache. */
#ifndef OC_CPU_PLAN_H
#define OC_CPU_PLAN_H

#include "optimized/cpu/job.h"
#include "optimized/cpu/parallel.h"

/* A job with its own copy of the views, to rearrange. It points into itself: do not copy it. */
typedef struct {
    const oc_context *context;
    oc_job job;
    int64_t traffic;
    bool stream;
    int64_t lead_strides[OC_ROLES]; /* The last axis' stride for inputs to read ahead in, else 0. */
    oc_view *views[OC_ROLES];
    oc_view storage[OC_ROLES];
} oc_plan;

/* The bytes of the cache lines that a view touches, roughly. Several can be added. */
int64_t oc_traffic_of(const oc_view *view);

void oc_plan_start(oc_plan *plan, const oc_context *context, const oc_job *job);

/* Whether much of what it reads comes from memory. */
static inline bool oc_plan_is_far(const oc_plan *plan)
{
    return plan->traffic > plan->context->streaming_threshold / 2;
}

/* Chooses the inputs to read ahead in, once the axes have their final order. */
void oc_plan_read_ahead(oc_plan *plan);

/* What all its rows have in common. */
oc_row oc_plan_row(const oc_plan *plan);

/* Shares tasks [0, count) among the threads. */
void oc_plan_run(const oc_plan *plan, int64_t count, oc_task_range *run, const void *work);

/* One of the matrices that the last two axes of a view form, counted in row-major order. */
oc_grid oc_matrix_at(const oc_view *view, int64_t matrix);

/* Runs the kernel on each row of the grids, which may have any strides. */
void oc_plan_run_rows(const oc_plan *plan, const oc_grid grids[OC_ROLES], int64_t rows,
                      int64_t columns, bool stream);

/* For short rows. The plan must follow the output's memory. */
void oc_map_cells(oc_plan *plan);

/* An axis other than the last along which some view runs through memory, or -1. */
int oc_crossing_axis(const oc_plan *plan);

/* For transposed inputs, on such a plan. False, with nothing done, if tiles would not help. */
bool oc_map_tiles(oc_plan *plan);

#endif
