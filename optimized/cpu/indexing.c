/* gather, index_select and scatter: walks over the indices, a matrix of them at a time. */
#include "optimized/cpu/axes.h"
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
    PIECE_BYTES = 1024,
};

typedef struct {
    const oc_context *context;
    oc_view views[VIEWS]; /* Of the indexed shape. */
    int64_t stride, axis_length;
    oc_indexed_kernel *kernel;
    bool keeps_order; /* Each line along the axis is walked forward, by one thread. */
    bool stream;
    int split; /* The axis whose positions are the tasks, or -1. */
} indexing;

static const char *source_of(const oc_indexed *m, int64_t row)
{
    return oc_grid_at(m->base, row, 0).data +
           m->stride *
               oc_position_at(oc_grid_at(m->index, row, 0).data, m->index_width, m->axis_length);
}

/* Each row has one index, and is flat. The hardware cannot foresee where the next ones lie. */
static void copy_rows(const indexing *w, const oc_indexed *m)
{
    int width = w->views[PLAIN].dtype->width;
    oc_row_kernel *copy = oc_rows_for(w->context, &w->views[PLAIN])->copy;
    int64_t bytes = m->columns * width, ahead = oc_divide_up(AHEAD_BYTES, bytes);
    bool is_long = bytes > 2 * OC_GROUP_BYTES;
    oc_lead leads[2] = {{.stride = width}};
    oc_row row = {.stream = w->stream, .leads = w->stream && is_long ? leads : NULL};
    for (int64_t i = 0; i < m->rows; i++) {
        row.out = oc_grid_at(m->plain, i, 0).data;
        row.in[0] = leads[0].data = source_of(m, i);
        if (!w->stream || is_long || i + ahead >= m->rows) {
            copy(&row, 0, m->columns);
            continue;
        }
        const char *later = source_of(m, i + ahead);
        for (int64_t at = 0, size; at < bytes; at += size) {
            size = oc_min(bytes - at, PIECE_BYTES - (int64_t)(((uintptr_t)row.out + (uintptr_t)at) %
                                                              OC_LINE_BYTES));
            oc_prefetch(later, at, size);
            copy(&row, at / width, (at + size) / width);
        }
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
                    .axis_length = w->axis_length,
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
                  const oc_view *indexed)
{
    w->context = context;
    oc_view_assign(&w->views[PLAIN], plain);
    oc_call_base(call, indexed, &w->views[BASE]);
    oc_view_assign(&w->views[INDEX], &call->index);
    w->stride = indexed->axes[call->axis].stride;
    w->axis_length = oc_call_axis_length(call);
}

static void run(indexing *w, int axis, oc_indexed_kernel *kernel, bool keeps_order)
{
    const oc_view *plain = &w->views[PLAIN];
    if (plain->count == 0)
        return;
    int64_t traffic = 2 * oc_min(plain->count * plain->dtype->width, INT64_MAX / 2);
    w->kernel = kernel;
    w->keeps_order = keeps_order;
    w->stream = traffic > w->context->streaming_threshold;
    w->split = choose_split(w, axis);
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the split is an axis of `plain`.
    int64_t split_length = w->split < 0 ? 1 : plain->axes[w->split].length;
    oc_parallel(w->context, traffic, split_length, run_part, w);
}

oc_status oc_cpu_gather(oc_context *context, const oc_call *call)
{
    indexing w;
    start(&w, context, call, &call->out, oc_call_x(call));
    run(&w, call->axis, oc_loops_for(context, &call->out)->take, false);
    return OC_OK;
}

oc_status oc_cpu_scatter(oc_context *context, const oc_call *call)
{
    bool is_gradient = call->form == OC_FORM_GRADIENT;
    const oc_view *out = is_gradient ? call->gradients : &call->out;
    const oc_width_loops *loops = oc_loops_for(context, out);
    oc_cpu_copy(context, is_gradient ? &call->out : oc_call_x(call), out);

    indexing w;
    if (call->gradient_count > 1) {
        /* Backward, so that the last index of a place takes its gradient, and the others zero. */
        start(&w, context, call, &call->gradients[1], out);
        if (call->index.count > 0)
            oc_reverse_axis((oc_view *[]){&w.views[PLAIN], &w.views[INDEX]}, 2, call->axis);
        run(&w, call->axis, loops->take_out, true);
        return OC_OK;
    }
    oc_element nothing = {.u64 = 0};
    oc_view zeros;
    oc_view_scalar(&zeros, out->dtype, &nothing);
    oc_view_broadcast(&zeros, &call->index);
    start(&w, context, call, is_gradient ? &zeros : oc_call_stored(call), out);
    run(&w, call->axis, loops->put, true);
    return OC_OK;
}
