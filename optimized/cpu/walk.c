#include "optimized/cpu/walk.h"

void oc_walk_open(oc_walk *walk, const oc_plan *plan)
{
    walk->plan = plan;
    walk->row = (oc_row){.leads = oc_plan_list_leads(plan, walk->leads),
                         .constant = plan->job.constant,
                         .user = plan->job.user};
    for (int role = 0; role < OC_ROLES; role++)
        if (plan->views[role])
            oc_cursor_open(&walk->cursors[role], plan->context, plan->views[role]);
}

void oc_walk_read(oc_walk *walk, int64_t start, int64_t count)
{
    oc_row *row = &walk->row;
    for (int role = OC_FIRST, used = 0; row->leads && role < OC_ROLES; role++)
        if (walk->plan->lead_strides[role])
            walk->leads[used++].data = oc_cursor_address(&walk->cursors[role], start);
    for (int i = 0; i < OC_INPUTS; i++) {
        oc_cursor *cursor = &walk->cursors[OC_FIRST + i];
        if (walk->plan->views[OC_FIRST + i])
            row->in[i] = walk->plan->job.takes_repeats
                             ? oc_cursor_read_or_repeat(cursor, start, count, &row->repeated[i])
                             : oc_cursor_read(cursor, start, count);
    }
}

void oc_walk_write(oc_walk *walk, int64_t start, int64_t count)
{
    oc_cursor *out = &walk->cursors[OC_OUT], *second = &walk->cursors[OC_SECOND_OUT];
    oc_row *row = &walk->row;
    row->out = oc_cursor_reserve(out, start, count);
    row->second_out =
        walk->plan->views[OC_SECOND_OUT] ? oc_cursor_reserve(second, start, count) : NULL;
    row->stream =
        walk->plan->stream && row->out != out->scratch && row->second_out != second->scratch;
    walk->plan->job.kernel(row, 0, count);
    if (oc_job_failed(&walk->plan->job))
        return;
    oc_cursor_commit(out, count);
    if (row->second_out)
        oc_cursor_commit(second, count);
}
