/* The terms are arranged as matrices, whose columns are the sums. A task adds up one band of
 * columns over one segment of the rows. Narrow matrices put several rows side by side in "lanes".
 */
#include "optimized/cpu/sum.h"

#include "core/bits.h"
#include "core/number.h"
#include "optimized/cpu/axes.h"
#include "optimized/cpu/parallel.h"
#include "optimized/cpu/walk.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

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
    oc_row_kernel *term;
    const oc_view *sums;
    int64_t matrices, rows, columns;
    int64_t bands, segments;
    int64_t block;        /* The terms that fit in a scratch block. */
    double *partial_sums; /* [segments][matrices][columns], when there are several segments. */
} summation;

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

static void add_range(const summation *s, oc_walk *walk, int64_t start, int64_t count,
                      double *lanes, int64_t lane_count)
{
    alignas(OC_LINE_BYTES) char terms[OC_BLOCK_BYTES];
    oc_walk_read(walk, start, count);
    oc_walk_run(walk, s->term, terms, count);
    if (s->plan->views[OC_OUT])
        oc_walk_write(walk, start, count);
    oc_rows_of(s->plan->context)->add[s->sums->dtype->id](lanes, lane_count, terms, count);
}

/* Whole rows are one range. Leaves the sums in the first lanes. */
static void add_narrow(const summation *s, oc_walk *walk, int64_t start, int64_t rows,
                       double *lanes)
{
    int64_t side_by_side = oc_min(oc_divide_up(FEWEST_LANES, s->columns), rows);
    int64_t lane_count = side_by_side * s->columns, step = s->block - s->block % lane_count;
    memset(lanes, 0, (size_t)lane_count * sizeof *lanes);
    for (int64_t end = start + rows * s->columns; start < end; start += step)
        add_range(s, walk, start, oc_min(step, end - start), lanes, lane_count);

    while (side_by_side > 1) {
        int64_t upper = side_by_side / 2 * s->columns;
        side_by_side -= side_by_side / 2;
        oc_rows_of(s->plan->context)
            ->add[OC_FLOAT64](lanes, upper, lanes + side_by_side * s->columns, upper);
    }
}

static void add_wide(const summation *s, oc_walk *walk, int64_t start, int64_t rows,
                     int64_t columns, double *lanes)
{
    memset(lanes, 0, (size_t)columns * sizeof *lanes);
    for (int64_t row = 0; row < rows; row++, start += s->columns)
        for (int64_t column = 0; column < columns; column += s->block)
            add_range(s, walk, start + column, oc_min(s->block, columns - column), lanes + column,
                      s->block);
}

static uint64_t round_sum(double sum, const oc_dtype *dtype)
{
    /* Which NaN an addition yields depends on the order that the compiler gave its operands. */
    if (isnan(sum))
        return oc_nan_bits(dtype);
    if (dtype->id == OC_FLOAT32)
        return oc_load_bits(&(float){(float)sum}, sizeof(float));
    return oc_number_to_float(oc_number_from_double(sum), dtype);
}

static void store_sums(oc_cursor *out, int64_t start, const double *sums, int64_t count)
{
    const oc_dtype *dtype = out->view.dtype;
    for (int64_t done = 0, step; done < count; done += step) {
        step = oc_min(OC_BLOCK_BYTES / sizeof(double), count - done);
        char *rounded = oc_cursor_reserve(out, start + done, step);
        for (int64_t i = 0; i < step; i++)
            oc_store_bits(rounded + i * dtype->width, dtype->width,
                          round_sum(sums[done + i], dtype));
        oc_cursor_commit(out, step);
    }
}

static void run_task(const summation *s, oc_walk *walk, oc_cursor *out, int64_t task)
{
    alignas(OC_LINE_BYTES) double lanes[BAND];
    int64_t left = task % s->bands * BAND, columns = oc_min(BAND, s->columns - left);
    int64_t segment = task / s->bands % s->segments, matrix = task / s->bands / s->segments;
    int64_t share = s->rows / s->segments, extra = s->rows % s->segments;
    int64_t top = segment * share + oc_min(segment, extra), rows = share + (segment < extra);

    int64_t start = (matrix * s->rows + top) * s->columns + left;
    if (s->columns <= s->block)
        add_narrow(s, walk, start, rows, lanes);
    else
        add_wide(s, walk, start, rows, columns, lanes);

    int64_t first_sum = matrix * s->columns + left;
    if (s->partial_sums)
        memcpy(s->partial_sums + segment * s->sums->count + first_sum, lanes,
               (size_t)columns * sizeof *lanes);
    else
        store_sums(out, first_sum, lanes, columns);
}

/* Each task is a whole sum along a row. This is run_task() without what only the others need, and
 * with the results stored together: rows may be as short as FEWEST_LANES. */
static void add_rows(const summation *s, oc_walk *walk, oc_cursor *out, int64_t begin, int64_t end)
{
    double totals[OC_BLOCK_BYTES / sizeof(double)];
    for (int64_t count; begin < end; begin += count) {
        count = oc_min(sizeof totals / sizeof *totals, end - begin);
        for (int64_t i = 0; i < count; i++) {
            alignas(OC_LINE_BYTES) double lanes[OC_LANES] = {0};
            for (int64_t done = 0; done < s->rows; done += s->block)
                add_range(s, walk, (begin + i) * s->rows + done, oc_min(s->block, s->rows - done),
                          lanes, OC_LANES);
            totals[i] = oc_rows_of(s->plan->context)->fold(lanes);
        }
        store_sums(out, begin, totals, count);
    }
}

/* The host program may have set flush-to-zero or a rounding mode, and threads keep their own. */
static fenv_t use_default_arithmetic(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static void run_tasks(const void *work, int64_t begin, int64_t end)
{
    const summation *s = work;
    fenv_t saved = use_default_arithmetic();
    oc_walk walk;
    oc_cursor out;
    oc_walk_open(&walk, s->plan);
    oc_cursor_open(&out, s->plan->context, s->sums);
    if (s->columns == 1 && s->segments == 1 && s->rows >= FEWEST_LANES)
        add_rows(s, &walk, &out, begin, end);
    else
        for (int64_t task = begin; task < end; task++)
            run_task(s, &walk, &out, task);
    fesetenv(&saved);
}

static void join_segments(const summation *s)
{
    int64_t count = s->sums->count;
    fenv_t saved = use_default_arithmetic();
    oc_rows_of(s->plan->context)
        ->add[OC_FLOAT64](s->partial_sums, count, s->partial_sums + count,
                          (s->segments - 1) * count);
    oc_cursor out;
    oc_cursor_open(&out, s->plan->context, s->sums);
    store_sums(&out, 0, s->partial_sums, count);
    fesetenv(&saved);
}

oc_status oc_sum(oc_context *context, const oc_job *job, oc_row_kernel *term, const oc_view *sums)
{
    const oc_view *shape = job->views[OC_FIRST];
    if (shape->count == 0)
        return context->backend->zero(context, sums);

    oc_plan plan;
    oc_plan_start(&plan, context, job);
    summation s = {
        .plan = &plan, .term = term, .sums = sums, .block = OC_BLOCK_BYTES / sums->dtype->width};
    arrange(&s, &plan, shape);
    oc_plan_read_ahead(&plan);
    s.bands = oc_divide_up(s.columns, BAND);
    s.segments = count_segments(&s);
    if (s.segments > 1) {
        s.partial_sums = oc_host_allocate(context, s.segments * sums->count, sizeof(double));
        if (!s.partial_sums)
            return OC_ERROR_MEMORY;
    }
    oc_parallel(context, plan.traffic, s.matrices * s.segments * s.bands, run_tasks, &s);
    if (s.partial_sums)
        join_segments(&s);
    free(s.partial_sums);
    return OC_OK;
}
