/* The gradient of gather and index_select, which sums dout over repeated indices.
 *
 * A band is some neighbouring lines along the axis. One thread adds up a band in float64, in the
 * order of the indices, so the bits depend on nothing but the values. */
#include "optimized/cpu/axes.h"
#include "optimized/cpu/cursor.h"
#include "optimized/cpu/plan.h"

#include <stdlib.h>

enum {
    BAND_SUMS = 1 << 15, /* They fit in the L2 cache, unless the axis is long. */
    FEWEST_LINES = 16,   /* In a band, so that it uses the whole of a cache line. */
    MOST_LINES = OC_BLOCK_BYTES / sizeof(double),
};

typedef struct {
    const oc_context *context;
    oc_view dx, dout, index; /* As matrices: the axis, and then the one along which bands lie. */
    int64_t axis_length, band, bands_across, bands;
    int shares;
    double *sums; /* A band of them for each share. */
} summation;

static struct oc_axis from_end(const oc_view *view, int count)
{
    return view->axes[view->rank - count];
}

static void arrange(summation *s, int indexed_axis)
{
    oc_view *views[] = {&s->dx, &s->dout, &s->index};
    int last = s->dx.rank - 1, inner = -1;
    oc_move_axis(views, 3, indexed_axis, last);
    for (int axis = 0; axis < last; axis++) {
        struct oc_axis it = s->dx.axes[axis], so_far = s->dx.axes[inner < 0 ? last : inner];
        if (it.length > 1 && (so_far.length == 1 || llabs(it.stride) < llabs(so_far.stride)))
            inner = axis;
    }
    /* Else a band is one line, along a new axis if there is room for one. */
    if (inner < 0 && s->dx.rank == OC_MAX_RANK)
        inner = 0;
    if (inner >= 0)
        oc_move_axis(views, 3, inner, last);
    for (int i = 0; inner < 0 && i < 3; i++)
        oc_insert_axis(views[i], last + 1);
}

static oc_grid transposed(oc_grid grid)
{
    return (oc_grid){grid.data, grid.column_stride, grid.row_stride};
}

static void add_band(const summation *s, int64_t number, double *sums)
{
    const oc_sum_rows *kernels = oc_rows_of(s->context)->sums[s->dx.dtype->id];
    int64_t matrix = number / s->bands_across, left = number % s->bands_across * s->band;
    int64_t lines = oc_min(s->band, from_end(&s->dx, 1).length - left);
    oc_indexed m = {.plain = oc_grid_at(oc_matrix_at(&s->dout, matrix), 0, left),
                    .base = {(char *)sums, 0, sizeof *sums},
                    .index = oc_grid_at(oc_matrix_at(&s->index, matrix), 0, left),
                    .rows = from_end(&s->dout, 2).length,
                    .columns = lines,
                    .stride = lines * (int64_t)sizeof *sums,
                    .axis_length = s->axis_length,
                    .index_width = s->index.dtype->width};
    memset(sums, 0, (size_t)(s->axis_length * lines) * sizeof *sums);
    kernels->add_at(&m);

    alignas(OC_LINE_BYTES) char rounded[OC_BLOCK_BYTES];
    oc_grid dx = oc_grid_at(oc_matrix_at(&s->dx, matrix), 0, left);
    oc_grid block = {rounded, lines * s->dx.dtype->width, s->dx.dtype->width};
    oc_grid_kernel *copy = oc_rows_for(s->context, &s->dx)->copy_grid;
    for (int64_t top = 0, rows; top < s->axis_length; top += rows) {
        rows = oc_min(MOST_LINES / lines, s->axis_length - top);
        kernels->round(rounded, sums + top * lines, rows * lines);
        if (lines == 1)
            copy(transposed(oc_grid_at(dx, top, 0)), transposed(block), 1, rows);
        else
            copy(oc_grid_at(dx, top, 0), block, rows, lines);
    }
}

static void add_shares(const void *work, int64_t begin, int64_t end)
{
    const summation *s = work;
    int64_t share = oc_divide_up(s->bands, s->shares);
    for (int64_t band = begin * share; band < oc_min(end * share, s->bands); band++)
        add_band(s, band, s->sums + begin * s->axis_length * s->band);
}

oc_status oc_cpu_gather_gradient(oc_context *context, const oc_call *call)
{
    if (call->out.count == 0) {
        oc_cpu_zero(context, call->gradients);
        return OC_OK;
    }
    summation s = {context, call->gradients[0], call->out, call->index,
                   .axis_length = oc_call_axis_length(call)};
    arrange(&s, call->axis);
    int64_t lines = from_end(&s.dx, 1).length;
    s.band = oc_min(oc_min(lines, MOST_LINES),
                    oc_max(FEWEST_LINES, BAND_SUMS / s.axis_length / FEWEST_LINES * FEWEST_LINES));
    s.bands_across = oc_divide_up(lines, s.band);
    s.bands = s.dx.count / s.axis_length / lines * s.bands_across;
    int64_t traffic =
        2 * oc_min(oc_max(s.dx.count, s.dout.count) * s.dx.dtype->width, INT64_MAX / 2);
    s.shares = oc_count_threads(context, traffic, s.bands);
    s.sums = oc_host_allocate(context, s.axis_length * s.band, (size_t)s.shares * sizeof(double));
    if (!s.sums)
        return OC_ERROR_MEMORY;
    oc_parallel_rounding(context, traffic, s.shares, add_shares, &s);
    free(s.sums);
    return OC_OK;
}
