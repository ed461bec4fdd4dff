/* Runs a job whose rows are short, a cell at a time. A cell is a box of up to some hundred elements
 * that uses whole cache lines of every view, and a table of offsets says where they lie. */
#include "optimized/cpu/plan.h"

#include "optimized/cpu/axes.h"
#include "optimized/cpu/cursor.h"
#include "optimized/cpu/offsets.h"

#include <stdlib.h>

enum {
    CACHE_WAYS = 8,  /* So many lines stay in the first cache, whatever their stride. */
    FIRST_SIDE = 16, /* What each view may take before any gets more. */
};

typedef struct {
    const oc_plan *plan;
    int64_t extents[OC_MAX_RANK];
    int64_t count, capacity;
    int64_t reach; /* No offset is larger. */
} cell;

typedef struct {
    const cell *cell;
    oc_table tables[OC_ROLES];
} tabling;

/* Lets the cell grow along an axis, by at most that factor. */
static void extend(cell *c, int axis, int64_t factor)
{
    int64_t length = c->plan->views[OC_OUT]->axes[axis].length, stride = 1;
    int64_t others = c->count / c->extents[axis], room = c->capacity / others;
    for (int role = 0; role < OC_ROLES; role++)
        if (c->plan->views[role])
            stride = oc_max(stride, llabs(c->plan->views[role]->axes[axis].stride));
    room = oc_min(room, c->extents[axis] + (INT32_MAX - c->reach) / stride);
    int64_t wanted = oc_min(room, c->extents[axis] * factor);
    /* A power of two keeps cells on cache lines, and divides most long axes. */
    int64_t extent = length <= oc_min(room, 2 * wanted)
                         ? length
                         : INT64_C(1) << (63 - __builtin_clzll((uint64_t)wanted));
    if (extent <= c->extents[axis])
        return;
    c->reach += (extent - c->extents[axis]) * stride;
    c->extents[axis] = extent;
    c->count = others * extent;
}

/* Extends the cell along the view's own order, until it holds that many neighbours of it. */
static void follow(cell *c, const oc_view *view, int64_t neighbours)
{
    bool is_done[OC_MAX_RANK] = {false};
    for (int64_t held = 1; held < neighbours;) {
        int next = -1;
        for (int axis = 0; axis < view->rank; axis++)
            if (!is_done[axis] && view->axes[axis].stride != 0 &&
                (next < 0 || llabs(view->axes[axis].stride) < llabs(view->axes[next].stride)))
                next = axis;
        if (next < 0)
            return;
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all ranks are equal.
        extend(c, next, oc_divide_up(neighbours, held * c->extents[next]));
        if (c->extents[next] < view->axes[next].length)
            return;
        held *= c->extents[next];
        is_done[next] = true;
    }
}

/* Whether the view's lines would leave the cache before the walk in the output's order came back
 * for their other elements. */
static bool loses_lines(const oc_view *view)
{
    int64_t lines = 1;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        int64_t stride = llabs(view->axes[axis].stride);
        if (stride >= OC_LINE_BYTES)
            lines *= view->axes[axis].length;
        else if (stride > 0 && lines > CACHE_WAYS)
            return true;
    }
    return false;
}

static void choose_cell(cell *c, const oc_plan *plan)
{
    const oc_view *out = plan->views[OC_OUT];
    c->plan = plan;
    c->count = 1;
    c->reach = 0;
    c->capacity = oc_min(OC_TABLE_ELEMENTS, OC_BLOCK_BYTES / oc_job_width(&plan->job));
    for (int axis = 0; axis < out->rank; axis++)
        c->extents[axis] = 1;
    follow(c, out, FIRST_SIDE);
    for (int role = OC_OUT + 1; role < OC_ROLES; role++)
        if (plan->views[role] && loses_lines(plan->views[role]))
            follow(c, plan->views[role], FIRST_SIDE);
    follow(c, out, c->capacity);
}

/* One thread's place among the cells. */
typedef struct {
    int64_t index[OC_MAX_RANK];
    char *corners[OC_ROLES];
} place;

static void move(place *at, const cell *c, int axis, int64_t steps)
{
    at->index[axis] += steps;
    for (int role = 0; role < OC_ROLES; role++)
        if (c->plan->views[role])
            at->corners[role] += steps * c->plan->views[role]->axes[axis].stride;
}

static place place_of(const cell *c, int64_t number)
{
    const oc_view *out = c->plan->views[OC_OUT];
    place at = {.index = {0}};
    for (int role = 0; role < OC_ROLES; role++)
        at.corners[role] = c->plan->views[role] ? c->plan->views[role]->data : NULL;
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        int64_t cells = out->axes[axis].length / c->extents[axis];
        move(&at, c, axis, number % cells * c->extents[axis]);
        number /= cells;
    }
    return at;
}

static void advance(place *at, const cell *c)
{
    const oc_view *out = c->plan->views[OC_OUT];
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        if (at->index[axis] + c->extents[axis] < out->axes[axis].length) {
            move(at, c, axis, c->extents[axis]);
            return;
        }
        if (at->index[axis] > 0)
            move(at, c, axis, -at->index[axis]);
    }
}

static void run_cells(const void *work, int64_t begin, int64_t end)
{
    const tabling *all = work;
    const cell *c = all->cell;
    const oc_job *job = &c->plan->job;
    const oc_table *tables = all->tables;
    alignas(OC_LINE_BYTES) char blocks[OC_ROLES][OC_BLOCK_BYTES];
    char *corners[OC_ROLES] = {NULL}, *flat[OC_ROLES];
    int64_t ahead[OC_ROLES];
    oc_row row = {.constant = job->constant, .user = job->user};
    bool may_stream = c->plan->stream && !tables[OC_OUT].needs_block &&
                      !tables[OC_SECOND_OUT].needs_block &&
                      tables[OC_OUT].run_bytes % OC_LINE_BYTES == 0;
    for (place at = place_of(c, begin); begin < end; begin++) {
        bool is_held[OC_ROLES]; /* A broadcast input is gathered once. */
        for (int role = 0; role < OC_ROLES; role++) {
            is_held[role] = corners[role] == at.corners[role];
            corners[role] = at.corners[role];
            flat[role] = tables[role].needs_block ? blocks[role] : corners[role];
        }
        advance(&at, c);
        for (int role = 0; role < OC_ROLES; role++) {
            if (!tables[role].needs_block)
                continue;
            ahead[role] = oc_plan_is_far(c->plan) ? at.corners[role] - corners[role] : 0;
            if (role >= OC_FIRST && !is_held[role])
                oc_table_copy(&tables[role], flat[role], corners[role], true, ahead[role]);
        }
        row.out = flat[OC_OUT];
        row.stream = may_stream && (uintptr_t)row.out % OC_LINE_BYTES == 0;
        row.second_out = flat[OC_SECOND_OUT];
        for (int i = 0; i < OC_INPUTS; i++) {
            row.in[i] = flat[OC_FIRST + i];
            row.repeated[i] = tables[OC_FIRST + i].repeated;
        }
        job->kernel(&row, 0, c->count);
        for (int role = 0; role < OC_FIRST && !oc_job_failed(job); role++)
            if (tables[role].needs_block)
                oc_table_copy(&tables[role], flat[role], corners[role], false, ahead[role]);
    }
}

/* It is never inlined, so that the tables are off the stack while the ends are mapped. */
static __attribute__((noinline)) void map_whole_cells(const cell *c)
{
    tabling all;
    all.cell = c;
    for (int role = 0; role < OC_ROLES; role++)
        oc_table_make(&all.tables[role], c->plan->context, c->plan->views[role], c->extents,
                      c->plan->job.takes_repeats);
    oc_plan_run(c->plan, c->plan->views[OC_OUT]->count / c->count, run_cells, &all);
}

/* Cuts off the end of an axis that whole cells do not cover, and maps it as a job of its own. */
static void map_end(oc_plan *plan, int axis, int64_t covered)
{
    oc_view ends[OC_ROLES];
    oc_job job = plan->job;
    for (int role = 0; role < OC_ROLES; role++) {
        if (!plan->views[role])
            continue;
        oc_view_assign(&ends[role], plan->views[role]);
        oc_slice_axis(&ends[role], axis, covered, ends[role].axes[axis].length);
        oc_slice_axis(plan->views[role], axis, 0, covered);
        job.views[role] = &ends[role];
    }
    oc_map(plan->context, &job);
}

void oc_map_cells(oc_plan *plan)
{
    cell c;
    choose_cell(&c, plan);
    for (int axis = 0; axis < plan->views[OC_OUT]->rank; axis++) {
        int64_t length = plan->views[OC_OUT]->axes[axis].length;
        if (length % c.extents[axis] != 0)
            map_end(plan, axis, length - length % c.extents[axis]);
    }
    map_whole_cells(&c);
}
