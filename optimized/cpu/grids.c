/* Runs a job's kernel on the rows of a matrix of each view. */
#include "optimized/cpu/plan.h"

#include <stdalign.h>

enum {
    FAR_BLOCK_BYTES = 512
};

OC_INLINE char *address_in(const oc_grid *grid, int64_t row, int64_t column)
{
    return grid->data ? oc_grid_at(*grid, row, column).data : NULL;
}

OC_INLINE void point_at(oc_row *row, const oc_grid grids[OC_ROLES], int64_t i, int64_t column)
{
    row->out = address_in(&grids[OC_OUT], i, column);
    row->second_out = address_in(&grids[OC_SECOND_OUT], i, column);
    for (int input = 0; input < OC_INPUTS; input++)
        row->in[input] = address_in(&grids[OC_FIRST + input], i, column);
}

/* A view whose rows the kernel cannot take as they are, and so gets in a block. */
typedef struct {
    int role;
    oc_grid_kernel *kernel;
    oc_copy copy; /* Of one row, to the block for an input, and from it for an output. */
    alignas(OC_LINE_BYTES) char block[OC_PAGE_BYTES];
} stage;

/* Returns how many there are. The outputs come first. */
static int find_stages(stage stages[], const oc_plan *plan, const oc_grid grids[OC_ROLES])
{
    int count = 0;
    for (int role = 0; role < OC_ROLES; role++) {
        const oc_view *view = plan->views[role];
        if (!view || oc_job_takes_stride(&plan->job, role, grids[role].column_stride))
            continue;
        stage *it = &stages[count++];
        oc_grid block = {it->block, 0, view->dtype->width};
        it->role = role;
        it->kernel = oc_rows_for(plan->context, view)->copy_grid;
        it->copy = role < OC_FIRST ? (oc_copy){grids[role], block, .rows = 1}
                                   : (oc_copy){block, grids[role], .rows = 1};
    }
    return count;
}

/* The row points to the memory of all views. */
static void run_block(const oc_plan *plan, stage *stages, const stage *end, oc_row *row,
                      int64_t count)
{
    for (stage *it = stages; it < end; it++) {
        it->copy.columns = count;
        if (it->role < OC_FIRST) {
            void **out = it->role == OC_OUT ? &row->out : &row->second_out;
            it->copy.to.data = *out;
            *out = it->block;
            continue;
        }
        const void **in = &row->in[it->role - OC_FIRST];
        if (plan->lead_strides[it->role])
            oc_ask_ahead(*in, count * it->copy.from.column_stride, plan->context->read_ahead);
        it->copy.from.data = (char *)*in;
        it->kernel(&it->copy);
        *in = it->block;
    }
    plan->job.kernel(row, 0, count);
    for (stage *it = stages; it < end && it->role < OC_FIRST && !oc_job_failed(&plan->job); it++)
        it->kernel(&it->copy);
}

/* Small blocks let the loads from memory overlap the stores. The first ends on a cache line of a
 * flat output, so that the others start on one. */
static void run_in_blocks(const oc_plan *plan, stage *stages, const stage *end, oc_row *row,
                          const oc_grid grids[OC_ROLES], int64_t rows, int64_t columns)
{
    int64_t block =
        (oc_plan_is_far(plan) ? FAR_BLOCK_BYTES : OC_PAGE_BYTES) / oc_job_width(&plan->job);
    row->stream &= stages->role >= OC_FIRST;
    for (int64_t i = 0; i < rows; i++) {
        int64_t count = block;
        if (stages->role != OC_OUT && columns > 2 * block)
            count -= (int64_t)((uintptr_t)address_in(grids, i, 0) % OC_LINE_BYTES) /
                     grids->column_stride;
        for (int64_t column = 0; column < columns; column += count, count = block) {
            point_at(row, grids, i, column);
            run_block(plan, stages, end, row, oc_min(count, columns - column));
        }
    }
}

/* Whether they are adjacent slices of x and the output, each under one element of the mask. */
static bool are_slices(const oc_plan *plan, const oc_grid grids[OC_ROLES], int64_t bytes)
{
    return plan->job.sliced && grids[OC_FIRST].column_stride != 0 &&
           grids[OC_MASK].column_stride == 0 && grids[OC_MASK].row_stride == 1 &&
           grids[OC_OUT].row_stride == bytes && grids[OC_FIRST].row_stride == bytes;
}

void oc_plan_run_rows(const oc_plan *plan, const oc_grid grids[OC_ROLES], int64_t rows,
                      int64_t columns, bool stream)
{
    oc_row row = oc_plan_row(plan);
    row.stream = stream;
    for (int i = 0; i < OC_INPUTS; i++)
        row.repeated[i] = plan->job.takes_repeats && grids[OC_FIRST + i].data &&
                          grids[OC_FIRST + i].column_stride == 0;
    stage stages[OC_ROLES];
    int staged = find_stages(stages, plan, grids);
    if (staged > 0) {
        run_in_blocks(plan, stages, stages + staged, &row, grids, rows, columns);
        return;
    }
    const oc_grid *first = &grids[OC_FIRST];
    int64_t bytes = columns * first->column_stride;
    if (are_slices(plan, grids, bytes)) {
        point_at(&row, grids, 0, 0);
        plan->job.sliced(&row, rows, columns);
        return;
    }
    /* The hardware's prefetcher loses track of short rows that lie apart. */
    bool lie_apart = plan->stream && bytes > 0 && first->row_stride > bytes;
    int64_t ahead = lie_apart && !plan->lead_strides[OC_FIRST] ? OC_PAGE_BYTES / bytes : 0;
    for (int64_t i = 0; i < rows; i++) {
        if (ahead > 1 && i + ahead < rows)
            oc_prefetch(first->data, (i + ahead) * first->row_stride, bytes);
        point_at(&row, grids, i, 0);
        plan->job.kernel(&row, 0, columns);
    }
}
