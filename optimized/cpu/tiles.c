/* Runs a job tile by tile when an input is transposed against the output, so that each cache line
 * of both is fetched once. */
#include "optimized/cpu/plan.h"

#include "optimized/cpu/axes.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    SHORTEST_SIDE = 32,
    ROW_BYTES = 512, /* Or twice that, where the rows come from memory. */
    SCRATCH_BYTES = 128 * (ROW_BYTES + OC_LINE_BYTES),
};

typedef struct {
    const oc_plan *plan;
    bool staged[OC_ROLES]; /* Goes through the scratch tile. */
    int64_t height, width; /* Of a whole tile, in elements. */
    int64_t down, across;  /* The tiles in one matrix of the last two axes. */
    int64_t pitch; /* In the scratch tile. It keeps the rows out of each other's cache sets. */
    bool down_first;
} tiling;

int oc_crossing_axis(const oc_plan *plan)
{
    int longest = -1;
    for (int role = OC_OUT + 1; role < OC_ROLES; role++) {
        const oc_view *view = plan->views[role];
        if (!view)
            continue;
        int last = view->rank - 1, best = last;
        for (int axis = 0; axis < last; axis++) {
            struct oc_axis it = view->axes[axis];
            if (it.stride != 0 && llabs(it.stride) < llabs(view->axes[best].stride))
                best = axis;
        }
        if (best != last && (longest < 0 || view->axes[best].length > view->axes[longest].length))
            longest = best;
    }
    return longest;
}

static void run_tile(const tiling *t, int64_t tile, char *scratch)
{
    const oc_plan *plan = t->plan;
    const oc_view *out = plan->views[OC_OUT];
    int64_t place = tile % (t->down * t->across);
    int64_t left = (t->down_first ? place / t->down : place % t->across) * t->width;
    int64_t top = (t->down_first ? place % t->down : place / t->across) * t->height;
    int64_t rows = oc_min(t->height, out->axes[out->rank - 2].length - top);
    int64_t columns = oc_min(t->width, out->axes[out->rank - 1].length - left);

    oc_grid memory[OC_ROLES] = {{0}}, grids[OC_ROLES] = {{0}};
    for (int role = 0; role < OC_ROLES; role++) {
        const oc_view *view = plan->views[role];
        if (!view)
            continue;
        memory[role] = oc_grid_at(oc_matrix_at(view, tile / t->across / t->down), top, left);
        grids[role] =
            t->staged[role] ? (oc_grid){scratch, t->pitch, view->dtype->width} : memory[role];
        scratch += t->staged[role] ? t->height * t->pitch : 0;
        if (!t->staged[role] || role < OC_FIRST)
            continue;
        oc_copy in = {grids[role], memory[role], .rows = rows, .columns = columns};
        if (oc_plan_is_far(plan)) /* The hardware does not foresee the next columns. */
            in.ahead =
                oc_grid_moved(in.from, OC_LINE_BYTES / view->dtype->width * in.from.column_stride);
        oc_rows_for(plan->context, view)->copy_grid(&in);
    }
    oc_plan_run_rows(plan, grids, rows, columns,
                     plan->stream && !t->staged[OC_OUT] && !t->staged[OC_SECOND_OUT]);
    for (int role = 0; role < OC_FIRST && !oc_job_failed(&plan->job); role++)
        if (t->staged[role])
            oc_rows_for(plan->context, out)
                ->copy_grid(
                    &(oc_copy){memory[role], grids[role], .rows = rows, .columns = columns});
}

static void run_tiles(const void *work, int64_t begin, int64_t end)
{
    alignas(OC_LINE_BYTES) char scratch[SCRATCH_BYTES];
    for (int64_t tile = begin; tile < end; tile++)
        run_tile(work, tile, scratch);
}

bool oc_map_tiles(oc_plan *plan)
{
    const oc_view *out = plan->views[OC_OUT];
    int crossing = oc_crossing_axis(plan), last = out->rank - 1;
    if (crossing < 0 || oc_min(out->axes[crossing].length, out->axes[last].length) < SHORTEST_SIDE)
        return false;
    oc_move_axis(plan->views, OC_ROLES, crossing, last - 1);

    int64_t row_bytes = plan->stream ? 2 * ROW_BYTES : ROW_BYTES;
    tiling t = {.plan = plan,
                .height = 128,
                .width = row_bytes / oc_job_width(&plan->job),
                .pitch = row_bytes + OC_LINE_BYTES};
    int staged = 0, inputs = 0;
    for (int role = 0; role < OC_ROLES; role++) {
        const oc_view *view = plan->views[role];
        t.staged[role] = view && !oc_job_takes_stride(&plan->job, role, view->axes[last].stride);
        staged += t.staged[role];
        inputs += view && role >= OC_FIRST && view->axes[last].stride != 0;
    }
    /* Streaming stores do not mind their order, so tiles can follow inputs that all cross. */
    t.down_first = plan->stream && !t.staged[OC_OUT] && staged == inputs;
    while (t.height * t.pitch * staged > SCRATCH_BYTES)
        t.height /= 2;
    t.down = oc_divide_up(out->axes[last - 1].length, t.height);
    t.across = oc_divide_up(out->axes[last].length, t.width);
    int64_t matrices = out->count / out->axes[last - 1].length / out->axes[last].length;
    oc_plan_run(plan, matrices * t.down * t.across, run_tiles, &t);
    return true;
}
