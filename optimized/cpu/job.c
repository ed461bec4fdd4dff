#include "optimized/cpu/job.h"

int64_t oc_job_traffic(const oc_job *job)
{
    int64_t traffic = 0;
    for (int role = 0; role < OC_ROLES; role++) {
        const oc_view *view = job->views[role];
        if (!view)
            continue;
        int64_t bytes = view->dtype->width;
        for (int axis = 0; axis < view->rank; axis++)
            if (view->axes[axis].stride != 0)
                bytes *= view->axes[axis].length;
        traffic += oc_min(bytes, INT64_MAX / OC_ROLES);
    }
    return traffic;
}

bool oc_job_streams(const oc_context *context, const oc_job *job, int64_t traffic)
{
    const oc_view *out = job->views[OC_OUT];
    if (!out || traffic <= context->cache_bytes)
        return false;
    /* In place, reading has already brought each line into the cache. */
    for (int role = OC_FIRST; role < OC_ROLES; role++)
        if (job->views[role] && job->views[role]->data == out->data)
            return false;
    return true;
}

void oc_plan_start(oc_plan *plan, const oc_context *context, const oc_job *job)
{
    plan->context = context;
    plan->job = *job;
    plan->traffic = oc_job_traffic(job);
    plan->stream = oc_job_streams(context, job, plan->traffic);
    for (int role = 0; role < OC_ROLES; role++) {
        plan->job.views[role] = plan->views[role] = job->views[role] ? &plan->storage[role] : NULL;
        if (job->views[role])
            oc_view_assign(&plan->storage[role], job->views[role]);
    }
}

oc_grid oc_matrix_at(const oc_view *view, int64_t matrix)
{
    int last = view->rank - 1;
    oc_grid grid = {view->data, view->axes[last - 1].stride, view->axes[last].stride};
    for (int axis = last - 2; axis >= 0; axis--) {
        grid.data += matrix % view->axes[axis].length * view->axes[axis].stride;
        matrix /= view->axes[axis].length;
    }
    return grid;
}

static char *row_of(oc_grid grid, int64_t row)
{
    return grid.data ? oc_grid_at(grid, row, 0).data : NULL;
}

static void point_at_row(oc_row *row, const oc_grid grids[OC_ROLES], int64_t i)
{
    row->out = row_of(grids[OC_OUT], i);
    row->first = row_of(grids[OC_FIRST], i);
    row->second = row_of(grids[OC_SECOND], i);
    row->control = row_of(grids[OC_CONTROL], i);
}

void oc_plan_run_rows(const oc_plan *plan, const oc_grid grids[OC_ROLES], int64_t rows,
                      int64_t columns, bool stream)
{
    oc_row row = {.repeated = grids[OC_CONTROL].data && grids[OC_CONTROL].column_stride == 0,
                  .stream = stream,
                  .constant = plan->job.constant,
                  .user = plan->job.user};
    int64_t bytes = columns * plan->views[OC_OUT]->dtype->width;
    if (plan->job.sliced && row.repeated && grids[OC_CONTROL].row_stride == 1 &&
        grids[OC_OUT].row_stride == bytes && grids[OC_FIRST].row_stride == bytes) {
        point_at_row(&row, grids, 0);
        plan->job.sliced(&row, rows, columns);
        return;
    }
    /* The hardware's prefetcher loses track of short rows that lie apart. */
    int64_t ahead = plan->stream ? OC_PREFETCH_BYTES / bytes : 0;
    for (int64_t i = 0; i < rows; i++) {
        if (ahead > 1 && i + ahead < rows && grids[OC_FIRST].data)
            oc_prefetch(row_of(grids[OC_FIRST], i + ahead), 0, bytes);
        point_at_row(&row, grids, i);
        plan->job.kernel(&row, 0, columns);
    }
}

void oc_walk_open(oc_walk *walk, const oc_plan *plan)
{
    walk->plan = plan;
    walk->row = (oc_row){.constant = plan->job.constant, .user = plan->job.user};
    for (int role = 0; role < OC_ROLES; role++)
        if (plan->views[role])
            oc_cursor_open(&walk->cursors[role], plan->context, plan->views[role]);
}

void oc_walk_read(oc_walk *walk, int64_t start, int64_t count)
{
    oc_row *row = &walk->row;
    if (walk->plan->views[OC_FIRST])
        row->first = oc_cursor_read(&walk->cursors[OC_FIRST], start, count);
    if (walk->plan->views[OC_SECOND])
        row->second = oc_cursor_read(&walk->cursors[OC_SECOND], start, count);
    if (walk->plan->views[OC_CONTROL])
        row->control =
            oc_cursor_read_or_repeat(&walk->cursors[OC_CONTROL], start, count, &row->repeated);
}

void oc_walk_prefetch(const oc_walk *walk, int64_t count)
{
    if (walk->plan->traffic <= walk->plan->context->cache_bytes)
        return;
    for (int role = OC_FIRST; role < OC_ROLES; role++) {
        const oc_cursor *cursor = &walk->cursors[role];
        int64_t stride = walk->plan->views[role] ? oc_cursor_stride(cursor) : 0;
        if (stride > 0 && stride <= 2 * cursor->view.dtype->width &&
            cursor->period == cursor->view.count)
            oc_prefetch(cursor->view.data, cursor->offset, count * stride);
    }
}

void oc_walk_write(oc_walk *walk, int64_t start, int64_t count)
{
    oc_cursor *out = &walk->cursors[OC_OUT];
    walk->row.out = oc_cursor_reserve(out, start, count);
    walk->row.stream = walk->plan->stream && walk->row.out != out->scratch;
    walk->plan->job.kernel(&walk->row, 0, count);
    oc_cursor_commit(out, count);
}
