#include "optimized/cpu/plan.h"

#include "optimized/cpu/axes.h"

enum {
    LONG_STRETCH_BYTES = 16 * OC_GROUP_BYTES, /* So that little is fetched from past its end. */
};

int64_t oc_traffic_of(const oc_view *view)
{
    if (view->count == 0)
        return 0;
    oc_view sorted;
    oc_view_assign(&sorted, view);
    oc_follow_memory((oc_view *[]){&sorted}, 1);
    int64_t stretch = view->dtype->width, stretches = 1, most = INT64_MAX / 16, bytes;
    for (int axis = sorted.rank - 1; axis >= 0; axis--) {
        struct oc_axis it = sorted.axes[axis];
        if (it.stride - stretch < OC_LINE_BYTES)
            stretch += (it.length - 1) * it.stride;
        else
            stretches *= it.length;
    }
    bool overflows = __builtin_mul_overflow(
        stretches, oc_divide_up(oc_min(stretch, most), OC_LINE_BYTES) * OC_LINE_BYTES, &bytes);
    return overflows ? most : oc_min(bytes, most);
}

/* Whether the output is better written past the cache. */
static bool streams(const oc_context *context, const oc_job *job, int64_t traffic)
{
    const oc_view *out = job->views[OC_OUT];
    if (!out || traffic <= context->streaming_threshold)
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
    plan->traffic = 0;
    for (int role = 0; role < OC_ROLES; role++)
        plan->traffic += job->views[role] ? oc_traffic_of(job->views[role]) : 0;
    plan->stream = streams(context, job, plan->traffic);
    for (int role = 0; role < OC_ROLES; role++) {
        plan->lead_strides[role] = 0;
        plan->job.views[role] = plan->views[role] = job->views[role] ? &plan->storage[role] : NULL;
        if (job->views[role])
            oc_view_assign(&plan->storage[role], job->views[role]);
    }
}

/* The stride with which the view runs forward through every line of a long stretch, or 0. */
static int64_t lead_stride(const oc_view *view)
{
    int64_t stride = 0, span = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        struct oc_axis it = view->axes[axis];
        if (it.length == 1)
            continue;
        if (span == 0 ? it.stride <= 0 || it.stride > OC_LINE_BYTES : it.stride != span)
            break;
        stride = span == 0 ? it.stride : stride;
        span = it.stride * oc_min(it.length, LONG_STRETCH_BYTES);
        if (span >= LONG_STRETCH_BYTES)
            return stride;
    }
    return 0;
}

void oc_plan_read_ahead(oc_plan *plan)
{
    if (plan->traffic <= plan->context->streaming_threshold)
        return;
    for (int role = OC_FIRST; role < OC_ROLES; role++)
        plan->lead_strides[role] = plan->views[role] ? lead_stride(plan->views[role]) : 0;
}

const oc_lead *oc_plan_list_leads(const oc_plan *plan, oc_lead leads[OC_ROLES])
{
    int used = 0;
    for (int role = OC_FIRST; role < OC_ROLES; role++)
        if (plan->lead_strides[role])
            leads[used++] = (oc_lead){NULL, plan->lead_strides[role], plan->context->read_ahead};
    leads[used].stride = 0;
    return used ? leads : NULL;
}

void oc_plan_run(const oc_plan *plan, int64_t count, oc_task_range *run, const void *work)
{
    (plan->job.rounds ? oc_parallel_rounding : oc_parallel)(plan->context, plan->traffic, count,
                                                            run, work);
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
    row->second_out = row_of(grids[OC_SECOND_OUT], i);
    for (int input = 0; input < OC_INPUTS; input++)
        row->in[input] = row_of(grids[OC_FIRST + input], i);
}

void oc_plan_run_rows(const oc_plan *plan, const oc_grid grids[OC_ROLES], int64_t rows,
                      int64_t columns, bool stream)
{
    oc_lead leads[OC_ROLES];
    oc_row row = {.leads = oc_plan_list_leads(plan, leads),
                  .stream = stream,
                  .constant = plan->job.constant,
                  .user = plan->job.user};
    for (int i = 0; i < OC_INPUTS; i++)
        row.repeated[i] = grids[OC_FIRST + i].data && grids[OC_FIRST + i].column_stride == 0;
    int64_t bytes = columns * plan->views[plan->views[OC_FIRST] ? OC_FIRST : OC_OUT]->dtype->width;
    if (plan->job.sliced && !row.repeated[0] && row.repeated[2] && grids[OC_MASK].row_stride == 1 &&
        grids[OC_OUT].row_stride == bytes && grids[OC_FIRST].row_stride == bytes) {
        point_at_row(&row, grids, 0);
        plan->job.sliced(&row, rows, columns);
        return;
    }
    /* The hardware's prefetcher loses track of short rows that lie apart. */
    bool lie_apart = plan->stream && grids[OC_FIRST].row_stride > bytes;
    int64_t ahead = lie_apart && !plan->lead_strides[OC_FIRST] ? OC_PAGE_BYTES / bytes : 0;
    for (int64_t i = 0; i < rows; i++) {
        if (ahead > 1 && i + ahead < rows && grids[OC_FIRST].column_stride != 0)
            oc_prefetch(row_of(grids[OC_FIRST], i + ahead), 0, bytes);
        point_at_row(&row, grids, i);
        for (int role = OC_FIRST, used = 0; row.leads && role < OC_ROLES; role++)
            if (plan->lead_strides[role])
                leads[used++].data = row_of(grids[role], i);
        plan->job.kernel(&row, 0, columns);
    }
}
