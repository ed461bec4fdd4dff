/* Chooses how to run an elementwise job, and runs one whose rows are long. */
#include "optimized/cpu/axes.h"
#include "optimized/cpu/plan.h"
#include "optimized/cpu/walk.h"

/* Below this, a kernel call for each row costs more than gathering the rows into cells. A sliced
 * kernel takes many rows in a call. */
enum {
    LONG_ROW_BYTES = 512,
    LONG_SLICE_BYTES = 128,
};

typedef struct {
    const oc_plan *plan;
    int64_t row;   /* The length of the last axis. */
    int64_t piece; /* The elements in a task. It fits in a scratch block. */
    bool direct;   /* A row needs no scratch block. */
} sweep;

static bool rows_are_direct(const oc_plan *plan)
{
    for (int role = 0; role < OC_ROLES; role++) {
        const oc_view *view = plan->views[role];
        if (view && !oc_job_takes_stride(&plan->job, role, view->axes[view->rank - 1].stride))
            return false;
    }
    return true;
}

static int64_t next_count(const sweep *s, oc_cursor *out, int64_t start)
{
    int64_t rest_of_row = s->row - start % s->row;
    if (s->direct || rest_of_row <= s->piece)
        return rest_of_row;
    /* End on a cache line of the output, so that the next piece starts on one. */
    uintptr_t address = (uintptr_t)oc_cursor_reserve(out, start, s->piece);
    return s->piece - (int64_t)(address % OC_LINE_BYTES) / out->view.dtype->width;
}

/* Runs whole rows from `start` on, as far as one matrix goes. Returns the count of elements. */
static int64_t run_whole_rows(const sweep *s, int64_t start, int64_t end)
{
    const oc_plan *plan = s->plan;
    const oc_view *out = plan->views[OC_OUT];
    if (!s->direct || out->rank < 2 || start % s->row != 0)
        return 0;
    int64_t height = out->axes[out->rank - 2].length, first = start / s->row;
    int64_t rows = oc_min((end - start) / s->row, height - first % height);
    oc_grid grids[OC_ROLES] = {{0}};
    for (int role = 0; role < OC_ROLES; role++)
        if (plan->views[role])
            grids[role] =
                oc_grid_at(oc_matrix_at(plan->views[role], first / height), first % height, 0);
    oc_plan_run_rows(plan, grids, rows, s->row, plan->stream);
    return rows * s->row;
}

static void sweep_pieces(const void *work, int64_t first_piece, int64_t end_piece)
{
    const sweep *s = work;
    int64_t end = oc_min(end_piece * s->piece, s->plan->views[OC_OUT]->count);
    oc_walk walk;
    oc_walk_open(&walk, s->plan);
    for (int64_t start = first_piece * s->piece, count; start < end; start += count) {
        if ((count = run_whole_rows(s, start, end)) > 0)
            continue;
        count = oc_min(next_count(s, &walk.cursors[OC_OUT], start), end - start);
        oc_walk_read(&walk, start, count);
        oc_walk_write(&walk, start, count);
    }
}

static void map_rows(oc_plan *plan)
{
    oc_plan_read_ahead(plan);
    const oc_view *out = plan->views[OC_OUT];
    sweep s = {.plan = plan,
               .row = out->axes[out->rank - 1].length,
               .piece = OC_BLOCK_BYTES / oc_job_width(&plan->job),
               .direct = rows_are_direct(plan)};
    int64_t row_bytes = s.row * oc_job_width(&plan->job);
    bool aligned =
        ((uintptr_t)out->data | (uintptr_t)(s.row * out->dtype->width)) % OC_LINE_BYTES == 0;
    bool in_slices = s.direct && plan->job.sliced && (aligned || !plan->stream);
    int64_t shortest = in_slices ? LONG_SLICE_BYTES : LONG_ROW_BYTES;
    if (out->rank > 1 && (row_bytes < shortest || oc_crossing_axis(plan) >= 0))
        oc_map_cells(plan);
    else
        oc_plan_run(plan, oc_divide_up(out->count, s.piece), sweep_pieces, &s);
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

/* A small job on dense operands is one row, and planning it would take longer than running it. */
static bool map_as_one_row(const oc_context *context, const oc_job *job)
{
    const oc_view *out = job->views[OC_OUT];
    if (job->rounds || job->views[OC_SECOND_OUT] ||
        out->count * oc_job_width(job) >
            oc_min(context->bytes_per_thread, context->streaming_threshold) / OC_ROLES ||
        flatness_of(out) != FLAT)
        return false;

    oc_row row = {.out = out->data, .constant = job->constant, .user = job->user};
    for (int i = 0; i < OC_INPUTS; i++) {
        const oc_view *view = job->views[OC_FIRST + i];
        flatness flat = view ? flatness_of(view) : FLAT;
        if (flat == SCATTERED || (flat == SINGLE && !job->takes_repeats))
            return false;
        row.in[i] = view ? view->data : NULL;
        row.repeated[i] = flat == SINGLE;
    }
    job->kernel(&row, 0, out->count);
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
