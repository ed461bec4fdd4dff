/* Sums of elementwise terms, computed on the fly and added in float64.
 *
 * The order of the additions depends on the shapes alone, so a sum has the same bits for every
 * layout, thread count and instruction set.
 *
 * The terms are arranged as matrices, whose columns are the sums. A task adds up one band of
 * columns over one segment of the rows. Narrow matrices put several rows side by side in "lanes".
 */

#include "optimized/cpu/axes.h"
#include "optimized/cpu/cursor.h"
#include "optimized/cpu/plan.h"
#include "optimized/cpu/program.h"

/* Except for BAND, changing one of these changes the bits of the sums. */
enum {
    BAND = 4096,
    FEWEST_LANES = OC_LANES,
    SEGMENT_TERMS = 1 << 16, /* At least. */
    ENOUGH_TASKS = 64,
    MOST_PARTIAL_SUMS = 1 << 16,
};

typedef struct {
    const oc_plan *plan;
    const oc_sum_rows *kernels, *of_float64;
    const oc_view *sums;
    int64_t matrices, rows, columns;
    int64_t bands, segments;
    int64_t block;        /* The terms that fit in a scratch block. */
    double *partial_sums; /* [segments][matrices][columns], when there are several segments. */
} summation;

/* One thread's place in each view. */
typedef struct {
    oc_row row;
    oc_cursor cursors[OC_ROLES];
} walk;

/* Moves the axes to sum over together: before the trailing axes that are kept, or before all that
 * are kept if the matrices would be too small to be worth a task each. */
static void arrange(summation *s, oc_plan *plan, const oc_view *shape)
{
    bool summed[OC_MAX_RANK];
    int rank = shape->rank, end = 0;
    s->rows = shape->count / s->sums->count;
    s->columns = 1;
    for (int axis = 0; axis < rank; axis++) {
        summed[axis] = s->sums->axes[axis].length != shape->axes[axis].length;
        s->columns = summed[axis] ? 1 : s->columns * shape->axes[axis].length;
        end = summed[axis] ? axis + 1 : end;
    }
    bool summed_first = s->rows * s->columns < FEWEST_LANES;
    if (summed_first)
        s->columns = s->sums->count;
    s->matrices = s->sums->count / s->columns;

    for (int axis = end - 1, place = end - 1; axis >= 0; axis--)
        if (summed[axis] != summed_first)
            oc_move_axis(plan->views, OC_ROLES, axis, place--);
}

/* Segments only serve to make tasks, so many matrices need none. */
static int64_t count_segments(const summation *s)
{
    int64_t wanted = oc_divide_up(ENOUGH_TASKS, s->matrices);
    int64_t worthwhile = oc_min(s->rows, s->rows * s->columns / SEGMENT_TERMS);
    return oc_max(1, oc_min(oc_min(wanted, worthwhile), MOST_PARTIAL_SUMS / s->sums->count));
}

static void add_range(const summation *s, walk *w, int64_t start, int64_t count, double *lanes,
                      int64_t lane_count)
{
    const oc_plan *plan = s->plan;
    bool has_other = plan->views[OC_OUT];
    oc_cursor *other = &w->cursors[OC_OUT];
    alignas(OC_LINE_BYTES) char block[OC_BLOCK_BYTES];
    oc_row *row = &w->row;
    for (int i = 0; i < OC_INPUTS; i++)
        if (plan->views[OC_FIRST + i])
            row->in[i] = oc_cursor_read_or_repeat(&w->cursors[OC_FIRST + i], start, count,
                                                  &row->repeated[i]);
    char *out = has_other ? oc_cursor_reserve(other, start, count) : block;
    bool streams = has_other && plan->stream && out != other->scratch;
    row->stream = streams && (uintptr_t)out % OC_LINE_BYTES == 0 && lane_count % OC_LANES == 0;
    bool via_block = streams && !row->stream;
    row->out = via_block ? block : out;
    row->sums = lanes;
    row->lanes = lane_count;
    plan->job.kernel(row, 0, count);
    if (via_block)
        other->rows->copy(&(oc_row){out, .in = {block}, .stream = true}, 0, count);
    if (has_other)
        oc_cursor_commit(other, count);
}

/* Whole rows are one range. Leaves the sums in the first lanes. */
static void add_narrow(const summation *s, walk *w, int64_t start, int64_t rows, double *lanes)
{
    int64_t side_by_side = oc_min(oc_divide_up(FEWEST_LANES, s->columns), rows);
    int64_t lane_count = side_by_side * s->columns, step = s->block - s->block % lane_count;
    memset(lanes, 0, (size_t)lane_count * sizeof *lanes);
    for (int64_t end = start + rows * s->columns; start < end; start += step)
        add_range(s, w, start, oc_min(step, end - start), lanes, lane_count);

    while (side_by_side > 1) {
        int64_t upper = side_by_side / 2 * s->columns;
        side_by_side -= side_by_side / 2;
        s->of_float64->add(lanes, lanes + side_by_side * s->columns, upper);
    }
}

static void add_wide(const summation *s, walk *w, int64_t start, int64_t rows, int64_t columns,
                     double *lanes)
{
    memset(lanes, 0, (size_t)columns * sizeof *lanes);
    for (int64_t row = 0; row < rows; row++, start += s->columns)
        for (int64_t column = 0; column < columns; column += s->block)
            add_range(s, w, start + column, oc_min(s->block, columns - column), lanes + column,
                      s->block);
}

static void store_sums(const summation *s, oc_cursor *out, int64_t start, const double *sums,
                       int64_t count)
{
    for (int64_t done = 0, step; done < count; done += step) {
        step = oc_min(OC_BLOCK_BYTES / sizeof(double), count - done);
        s->kernels->round(
            &(oc_row){oc_cursor_reserve(out, start + done, step), .in = {sums + done}}, 0, step);
        oc_cursor_commit(out, step);
    }
}

static void run_task(const summation *s, walk *w, oc_cursor *out, int64_t task)
{
    alignas(OC_LINE_BYTES) double lanes[BAND];
    int64_t left = task % s->bands * BAND, columns = oc_min(BAND, s->columns - left);
    int64_t segment = task / s->bands % s->segments, matrix = task / s->bands / s->segments;
    int64_t share = s->rows / s->segments, extra = s->rows % s->segments;
    int64_t top = segment * share + oc_min(segment, extra), rows = share + (segment < extra);

    int64_t start = (matrix * s->rows + top) * s->columns + left;
    if (s->columns <= s->block)
        add_narrow(s, w, start, rows, lanes);
    else
        add_wide(s, w, start, rows, columns, lanes);

    int64_t first_sum = matrix * s->columns + left;
    if (s->partial_sums)
        memcpy(s->partial_sums + segment * s->sums->count + first_sum, lanes,
               (size_t)columns * sizeof *lanes);
    else
        store_sums(s, out, first_sum, lanes, columns);
}

/* Each task is a whole sum along a row. This is run_task() without what only the others need, and
 * with the results stored together: rows may be as short as FEWEST_LANES. */
static void add_rows(const summation *s, walk *w, oc_cursor *out, int64_t begin, int64_t end)
{
    double totals[OC_BLOCK_BYTES / sizeof(double)];
    for (int64_t count; begin < end; begin += count) {
        count = oc_min(sizeof totals / sizeof *totals, end - begin);
        for (int64_t i = 0; i < count; i++) {
            alignas(OC_LINE_BYTES) double lanes[OC_LANES] = {0};
            for (int64_t done = 0; done < s->rows; done += s->block)
                add_range(s, w, (begin + i) * s->rows + done, oc_min(s->block, s->rows - done),
                          lanes, OC_LANES);
            totals[i] = oc_rows_of(s->plan->context)->fold(lanes);
        }
        store_sums(s, out, begin, totals, count);
    }
}

static void run_tasks(const void *work, int64_t begin, int64_t end)
{
    const summation *s = work;
    walk w;
    oc_cursor out;
    w.row = oc_plan_row(s->plan);
    for (int role = 0; role < OC_ROLES; role++)
        if (s->plan->views[role])
            oc_cursor_open(&w.cursors[role], s->plan->context, s->plan->views[role]);
    oc_cursor_open(&out, s->plan->context, s->sums);
    if (s->columns == 1 && s->segments == 1 && s->rows >= FEWEST_LANES)
        add_rows(s, &w, &out, begin, end);
    else
        for (int64_t task = begin; task < end; task++)
            run_task(s, &w, &out, task);
}

static void join_segments(const void *work, int64_t begin, int64_t end)
{
    (void)begin, (void)end;
    const summation *s = work;
    int64_t count = s->sums->count;
    for (int64_t segment = 1; segment < s->segments; segment++)
        s->of_float64->add(s->partial_sums, s->partial_sums + segment * count, count);
    oc_cursor out;
    oc_cursor_open(&out, s->plan->context, s->sums);
    store_sums(s, &out, 0, s->partial_sums, count);
}

oc_status oc_sum_allocate(oc_context *context, const oc_view *shape, double **scratch)
{
    bool may_have_segments = shape->count / SEGMENT_TERMS > 1;
    *scratch =
        may_have_segments ? oc_host_allocate(context, MOST_PARTIAL_SUMS, sizeof(double)) : NULL;
    return may_have_segments && !*scratch ? OC_ERROR_MEMORY : OC_OK;
}

void oc_sum(const oc_context *context, const oc_formula *terms, const oc_view *sums,
            const oc_view *other, double *scratch)
{
    const oc_view *shape = terms->inputs[0];
    if (shape->count == 0) {
        oc_cpu_zero(context, sums);
        return;
    }
    oc_plan plan;
    summation s = {.plan = &plan,
                   .kernels = oc_rows_of(context)->sums[sums->dtype->id],
                   .of_float64 = oc_rows_of(context)->sums[OC_FLOAT64],
                   .sums = sums,
                   .block = OC_BLOCK_BYTES / sums->dtype->width};
    oc_job job = {.views = {other, NULL, shape, terms->inputs[1], terms->inputs[2]},
                  .kernel = s.kernels->add_terms[terms->expression],
                  .constant = terms->constant,
                  .takes_repeats = true};
    oc_plan_start(&plan, context, &job);
    arrange(&s, &plan, shape);
    oc_plan_read_ahead(&plan);
    s.bands = oc_divide_up(s.columns, BAND);
    s.segments = count_segments(&s);
    s.partial_sums = s.segments > 1 ? scratch : NULL;
    oc_parallel_rounding(context, plan.traffic, s.matrices * s.segments * s.bands, run_tasks, &s);
    if (s.partial_sums)
        oc_parallel_rounding(context, 0, 1, join_segments, &s);
}
