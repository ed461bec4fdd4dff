/* Chooses how to run an elementwise job, and runs one whose rows are long. */
#include "optimized/cpu/axes.h"
#include "optimized/cpu/plan.h"

enum {
    TASK = 1024, /* The elements that threads share out at a time. */
    /* Below this, a kernel call for each row costs more than gathering the rows into cells. A
     * sliced kernel takes many rows in a call. */
    LONG_ROW_BYTES = 512,
    LONG_SLICE_BYTES = 128,
};

/* Each step takes whole rows of one matrix, or a part of one row. */
static void sweep(const void *work, int64_t first_task, int64_t end_task)
{
    const oc_plan *plan = work;
    const oc_view *out = plan->views[OC_OUT];
    int64_t height = out->axes[out->rank - 2].length, length = out->axes[out->rank - 1].length;
    int64_t start = first_task * TASK, end = oc_min(end_task * TASK, out->count);
    for (int64_t rows, columns; start < end; start += rows * columns) {
        int64_t row = start / length, left = start % length, top = row % height;
        columns = oc_min(length - left, end - start);
        rows = columns < length ? 1 : oc_min((end - start) / length, height - top);
        oc_grid grids[OC_ROLES] = {{0}};
        for (int role = 0; role < OC_ROLES; role++)
            if (plan->views[role])
                grids[role] = oc_grid_at(oc_matrix_at(plan->views[role], row / height), top, left);
        oc_plan_run_rows(plan, grids, rows, columns, plan->stream);
    }
}

static bool has_short_rows(const oc_plan *plan)
{
    const oc_view *out = plan->views[OC_OUT];
    int last = out->rank - 1;
    int64_t length = out->axes[last].length;
    bool aligned =
        ((uintptr_t)out->data | (uintptr_t)(length * out->dtype->width)) % OC_LINE_BYTES == 0;
    bool in_slices = plan->job.sliced && (aligned || !plan->stream);
    for (int role = 0; role < OC_ROLES; role++)
        in_slices &= !plan->views[role] ||
                     oc_job_takes_stride(&plan->job, role, plan->views[role]->axes[last].stride);
    return length * oc_job_width(&plan->job) < (in_slices ? LONG_SLICE_BYTES : LONG_ROW_BYTES);
}

static void map_rows(oc_plan *plan)
{
    const oc_view *out = plan->views[OC_OUT];
    oc_plan_read_ahead(plan);
    if (out->rank > 1 && (has_short_rows(plan) || oc_crossing_axis(plan) >= 0)) {
        oc_map_cells(plan);
        return;
    }
    for (int role = 0; role < OC_ROLES; role++)
        if (plan->views[role] && plan->views[role]->rank == 1)
            oc_insert_axis(plan->views[role], 0);
    oc_plan_run(plan, oc_divide_up(out->count, TASK), sweep, plan);
}

typedef enum {
    SCATTERED,
    FLAT,
    SINGLE,
} flatness;

static flatness flatness_of(const oc_view *view)
{
    bool flat = true, single = true;
    int64_t dense = view->dtype->width;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        struct oc_axis it = view->axes[axis];
        flat &= it.length == 1 || it.stride == dense;
        single &= it.stride == 0;
        dense *= it.length;
    }
    return flat ? FLAT : single ? SINGLE : SCATTERED;
}

typedef struct {
    oc_row row;
    oc_row_kernel *kernel;
    int64_t count;
} flat_job;

static void run_flat(const void *work, int64_t begin, int64_t end)
{
    const flat_job *flat = work;
    flat->kernel(&flat->row, begin * TASK, oc_min(end * TASK, flat->count));
}

/* Dense operands that the cache holds are one row, and need no plan. */
static bool map_as_one_row(const oc_context *context, const oc_job *job)
{
    int64_t count = job->views[OC_OUT]->count, widths = 0;
    flat_job flat = {{.constant = job->constant, .user = job->user}, job->kernel, count};
    for (int role = 0; role < OC_ROLES; role++) {
        const oc_view *view = job->views[role];
        if (!view)
            continue;
        flatness it = flatness_of(view);
        if (it == SCATTERED || (it == SINGLE && !oc_job_takes_stride(job, role, 0)))
            return false;
        widths += it == FLAT ? view->dtype->width : 0;
        if (role < OC_FIRST) {
            *(role == OC_OUT ? &flat.row.out : &flat.row.second_out) = view->data;
        } else {
            flat.row.in[role - OC_FIRST] = view->data;
            flat.row.repeated[role - OC_FIRST] = it == SINGLE;
        }
    }
    int64_t traffic;
    if (__builtin_mul_overflow(count, widths, &traffic) || traffic > context->streaming_threshold)
        return false;
    (job->rounds ? oc_parallel_rounding : oc_parallel)(context, traffic, oc_divide_up(count, TASK),
                                                       run_flat, &flat);
    return true;
}

void oc_map(const oc_context *context, const oc_job *job)
{
    if (job->views[OC_OUT]->count == 0 || map_as_one_row(context, job))
        return;
    oc_plan plan;
    oc_plan_start(&plan, context, job);
    oc_follow_memory(plan.views, OC_ROLES);
    oc_merge_axes(plan.views, OC_ROLES);
    if (!oc_map_tiles(&plan))
        map_rows(&plan);
}
