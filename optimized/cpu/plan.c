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
    if (!oc_plan_is_far(plan))
        return;
    for (int role = OC_FIRST; role < OC_ROLES; role++)
        plan->lead_strides[role] = plan->views[role] ? lead_stride(plan->views[role]) : 0;
}

oc_row oc_plan_row(const oc_plan *plan)
{
    oc_row row = {.constant = plan->job.constant, .user = plan->job.user};
    for (int role = OC_FIRST; role < OC_ROLES; role++)
        row.is_far |=
            plan->views[role] && plan->lead_strides[role] == plan->views[role]->dtype->width;
    row.distance = row.is_far ? plan->context->read_ahead : OC_BY_HARDWARE;
    return row;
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
