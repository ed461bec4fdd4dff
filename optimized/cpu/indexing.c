/* gather, index_select and scatter: walks over the indices, a matrix of them at a time. */
#include "optimized/cpu/axes.h"
#include "optimized/cpu/lines.h"
#include "optimized/cpu/plan.h"

#include <stdlib.h>

enum {
    PLAIN,
    BASE,
    INDEX,
    VIEWS,
};

enum {
    EVEN_SPLIT = 16,    /* An axis of this length can be shared out evenly enough. */
    SHORTEST_COPY = 32, /* Bytes. Shorter slices are taken an element at a time. */
    AHEAD_BYTES = 8192, /* How far ahead of a copy its source is asked for. */
    FAR_COST = 16,      /* A line far from the last costs as much as this many in a row. */
};

typedef struct {
    const oc_context *context;
    oc_view views[VIEWS]; /* Of the indexed shape. */
    int64_t stride, wrap;
    oc_indexed_kernel *kernel;
    bool keeps_order;    /* Each line along the axis is walked forward, by one thread. */
    bool stream, is_far; /* The second: the indexed tensor is larger than the cache. */
    int split;           /* The axis whose positions are the tasks, or -1. */
} indexing;

static char *source_of(const oc_indexed *m, int64_t row)
{
    return oc_grid_at(m->base, row, 0).data +
           m->stride * oc_position_at(oc_grid_at(m->index, row, 0).data, m->index_width, m->wrap);
}

/* Each row has one index, and is flat. The hardware cannot foresee where the next ones lie. */
static void copy_rows(const indexing *w, const oc_indexed *m)
{
    int width = w->views[PLAIN].dtype->width;
    oc_grid_kernel *kernel = oc_rows_for(w->context, &w->views[PLAIN])->copy_grid;
    int64_t bytes = m->columns * width, ahead = oc_divide_up(AHEAD_BYTES, bytes);
    oc_copy copy = {m->plain, m->base, .rows = 1, .columns = m->columns, .stream = w->stream};
    for (int64_t i = 0; i < m->rows; i++) {
        copy.to.data = oc_grid_at(m->plain, i, 0).data;
        copy.from.data = source_of(m, i);
        if (w->stream && bytes > 2 * OC_GROUP_BYTES)
            copy.ahead = oc_grid_moved(copy.from, AHEAD_BYTES);
        else if (w->stream && i + ahead < m->rows)
            copy.ahead.data = source_of(m, i + ahead);
        kernel(&copy);
    }
}

static void run_matrix(const indexing *w, const oc_indexed *m)
{
    int width = w->views[PLAIN].dtype->width;
    if (!w->keeps_order && m->index.column_stride == 0 && m->plain.column_stride == width &&
        m->base.column_stride == width && m->columns * width >= SHORTEST_COPY)
        copy_rows(w, m);
    else
        w->kernel(m);
}

/* The strides whose order the walk follows. They are positive, so that no axis is turned. */
static void find_leader(const indexing *w, const oc_view views[], oc_view *leader)
{
    oc_view_assign(leader, &views[w->keeps_order ? INDEX : PLAIN]);
    for (int axis = 0; axis < leader->rank; axis++)
        leader->axes[axis].stride = llabs(leader->axes[axis].stride);
}

static void run_part(const void *work, int64_t begin, int64_t end)
{
    const indexing *w = work;
    oc_view own[VIEWS], leader;
    for (int i = 0; i < VIEWS; i++) {
        oc_view_assign(&own[i], &w->views[i]);
        if (w->split >= 0)
            oc_slice_axis(&own[i], w->split, begin, end);
    }
    find_leader(w, own, &leader);
    oc_view *all[] = {&leader, &own[PLAIN], &own[BASE], &own[INDEX]};
    oc_follow_memory(all, 1 + VIEWS);
    oc_merge_axes(all + 1, VIEWS);
    for (int i = 0; i < VIEWS; i++)
        if (own[i].rank == 1)
            oc_insert_axis(&own[i], 0);

    oc_indexed m = {.rows = own[PLAIN].axes[own[PLAIN].rank - 2].length,
                    .columns = own[PLAIN].axes[own[PLAIN].rank - 1].length,
                    .stride = w->stride,
                    .wrap = w->wrap,
                    .index_width = own[INDEX].dtype->width};
    for (int64_t i = 0, count = own[PLAIN].count / m.rows / m.columns; i < count; i++) {
        m.plain = oc_matrix_at(&own[PLAIN], i);
        m.base = oc_matrix_at(&own[BASE], i);
        m.index = oc_matrix_at(&own[INDEX], i);
        run_matrix(w, &m);
    }
}

/* The outermost axis that is long enough, or else the longest. */
static int choose_split(const indexing *w, int indexed_axis)
{
    oc_view leader;
    find_leader(w, w->views, &leader);
    int best = -1;
    for (int axis = 0; axis < leader.rank; axis++) {
        if (w->keeps_order && axis == indexed_axis)
            continue;
        struct oc_axis it = leader.axes[axis], so_far = leader.axes[best < 0 ? axis : best];
        int64_t gain = oc_min(it.length, EVEN_SPLIT) - oc_min(so_far.length, EVEN_SPLIT);
        if (best < 0 || gain > 0 || (gain == 0 && it.stride > so_far.stride))
            best = axis;
    }
    return best;
}

static void start(indexing *w, const oc_context *context, const oc_call *call, const oc_view *plain,
                  const oc_view *indexed, int64_t wrap)
{
    w->context = context;
    oc_view_assign(&w->views[PLAIN], plain);
    oc_call_base(call, indexed, &w->views[BASE]);
    oc_view_assign(&w->views[INDEX], &call->index);
    w->stride = indexed->axes[call->axis].stride;
    w->wrap = wrap;
    w->is_far = indexed->count > context->streaming_threshold / indexed->dtype->width;
}

static void run(indexing *w, int axis, oc_indexed_kernel *kernel, bool keeps_order)
{
    const oc_view *plain = &w->views[PLAIN];
    if (plain->count == 0)
        return;
    /* An index that stands for one element may cost a cache line. */
    bool moves_slices = oc_traffic_of(&w->views[INDEX]) < plain->count * plain->dtype->width;
    int64_t traffic = oc_min(plain->count, INT64_MAX / OC_LINE_BYTES) *
                      (moves_slices ? 2 * plain->dtype->width : OC_LINE_BYTES);
    w->kernel = kernel;
    w->keeps_order = keeps_order;
    w->stream = traffic > w->context->streaming_threshold;
    /* Far apart in a large tensor, it costs a walk through the page tables too. */
    if (!moves_slices && traffic < w->context->streaming_threshold && w->is_far)
        traffic *= FAR_COST;
    w->split = choose_split(w, axis);
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the split is an axis of `plain`.
    int64_t split_length = w->split < 0 ? 1 : plain->axes[w->split].length;
    oc_parallel(w->context, traffic, split_length, run_part, w);
}

oc_status oc_cpu_gather(oc_context *context, const oc_call *call, int64_t wrap)
{
    const oc_view *x = oc_call_x(call);
    if (call->out.count == 0)
        return OC_OK;
    oc_lines l;
    oc_lines_arrange(&l, x, x, &call->out, &call->index, call->axis, wrap);
    if (oc_panels_pay(context, &l, OC_BAND_TAKE))
        return oc_run_panels(context, &l, OC_BAND_TAKE);
    bool takes_rows = l.across && oc_matrix_at(&l.index, 0).column_stride == 0;
    bool is_cached = l.across && oc_traffic_of(x) <= context->core_cache_bytes;
    if (!takes_rows && !is_cached && oc_bands_pay(context, &l))
        return oc_run_bands(context, &l, OC_BAND_TAKE);
    indexing w;
    start(&w, context, call, &call->out, x, wrap);
    run(&w, call->axis, oc_indexed_by_width[x->dtype->width].take, false);
    return OC_OK;
}

oc_status oc_cpu_scatter(oc_context *context, const oc_call *call, int64_t wrap)
{
    bool is_gradient = call->form == OC_FORM_GRADIENT, takes_out = call->gradient_count > 1;
    const oc_view *source = is_gradient ? &call->out : oc_call_x(call);
    const oc_view *out = is_gradient ? call->gradients : &call->out;
    oc_element nothing = {.u64 = 0};
    oc_view zeros;
    oc_view_scalar(&zeros, out->dtype, &nothing);
    oc_view_broadcast(&zeros, &call->index);
    indexing w;
    start(&w, context, call,
          takes_out     ? &call->gradients[1]
          : is_gradient ? &zeros
                        : oc_call_stored(call),
          out, wrap);
    if (call->index.count > 0) {
        /* Backward, so that the last index of a place takes its gradient, and the others zero. */
        if (takes_out)
            oc_reverse_axis((oc_view *[]){&w.views[PLAIN], &w.views[INDEX]}, 2, call->axis);
        oc_lines l;
        oc_lines_arrange(&l, source, out, &w.views[PLAIN], &w.views[INDEX], call->axis, wrap);
        if (oc_bands_pay(context, &l))
            return oc_run_bands(context, &l, takes_out ? OC_BAND_TAKE_OUT : OC_BAND_PUT);
    }
    const oc_indexed_rows *kernels = &oc_indexed_by_width[out->dtype->width];
    oc_cpu_copy(context, source, out);
    run(&w, call->axis, takes_out ? kernels->take_out : kernels->put, true);
    return OC_OK;
}
