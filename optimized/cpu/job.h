/* An elementwise computation: a row kernel, and the views that its rows come from. */
#ifndef OC_CPU_JOB_H
#define OC_CPU_JOB_H

#include "optimized/cpu/cursor.h"

/* The roles of oc_row. */
enum {
    OC_OUT,
    OC_FIRST,
    OC_SECOND,
    OC_CONTROL,
    OC_ROLES,
};

typedef struct {
    const oc_view *views[OC_ROLES]; /* All of one shape. NULL for a role that is not used. */
    oc_row_kernel *kernel;
    uint64_t constant;
    void *user;
    oc_slice_kernel *sliced; /* Optional: the kernel, for adjacent rows under a repeated mask. */
} oc_job;

/* The bytes that the job reads and writes, roughly. */
int64_t oc_job_traffic(const oc_job *job);

/* Whether the output is better written past the cache. */
bool oc_job_streams(const oc_context *context, const oc_job *job, int64_t traffic);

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

void oc_plan_start(oc_plan *plan, const oc_context *context, const oc_job *job);

/* Chooses the inputs to read ahead in, once the axes have their final order. */
void oc_plan_read_ahead(oc_plan *plan);

/* One of the matrices that the last two axes of a view form, counted in row-major order. */
oc_grid oc_matrix_at(const oc_view *view, int64_t matrix);

/* Runs the kernel on each row of the grids. Their rows are flat, or for the control repeated. */
void oc_plan_run_rows(const oc_plan *plan, const oc_grid grids[OC_ROLES], int64_t rows,
                      int64_t columns, bool stream);

/* One thread's walk over a plan. */
typedef struct {
    const oc_plan *plan;
    oc_row row;
    oc_lead leads[OC_ROLES];
    oc_cursor cursors[OC_ROLES];
} oc_walk;

void oc_walk_open(oc_walk *walk, const oc_plan *plan);

/* Points the walk's row at a range of the inputs. */
void oc_walk_read(oc_walk *walk, int64_t start, int64_t count);

/* Runs a kernel on the range that was just read, into `out`. */
void oc_walk_run(oc_walk *walk, oc_row_kernel *kernel, void *out, int64_t count);

/* Runs the kernel on the range that was just read, into the output. */
void oc_walk_write(oc_walk *walk, int64_t start, int64_t count);

#endif
