/* index_fill, index_select, gather and scatter. */
#include "reference/exact_sum.h"
#include "reference/position.h"
#include "reference/reference.h"

#include <stdlib.h>

enum {
    VALUE = 3, /* Of index_fill, and scatter's src. */
    NONE = -1,
};

static int64_t index_at(const oc_view *index, const position *p)
{
    return oc_sign_extend(get(index, p), index->dtype->width);
}

/* index.bounds, index_fill.bounds. They hold even if x is empty. */
static oc_status check_bounds(oc_context *context, const oc_call *call)
{
    const oc_view *index = oc_call_given_index(call);
    int64_t length = oc_call_axis_length(call), count = 0;
    for (position p = first_position(index); !p.done; advance(&p, index), count++)
        if (index_at(index, &p) < -length || index_at(index, &p) >= length)
            return oc_refuse_index(context, index->rank, count, index_at(index, &p), call->axis,
                                   length);
    return OC_OK;
}

/* index.from-end, index_fill.negative */
static int64_t place_on_axis(const oc_call *call, const oc_view *index, const position *p)
{
    int64_t given = index_at(index, p);
    return given < 0 ? given + oc_call_axis_length(call) : given;
}

static position moved(const oc_call *call, position p, int64_t place)
{
    p.index[call->axis] = place;
    return p;
}

/* The position in x that the index names at `p`. */
static position indexed(const oc_call *call, const position *p)
{
    return moved(call, *p, place_on_axis(call, &call->index, p));
}

/* index_fill.select, index_fill.edge: the rest keep their bits. */
static void fill(const oc_call *call, const bool selected[])
{
    const oc_view *x = oc_call_x(call), *out = &call->out;
    for (position p = first_position(out); !p.done; advance(&p, out))
        set(out, &p, get(selected[p.index[call->axis]] ? &call->operands[VALUE] : x, &p));
}

static void fill_gradient(const oc_call *call, const bool selected[])
{
    const oc_view *dout = &call->out, *dx = &call->gradients[0], *dvalue = &call->gradients[1];
    oc_exact_sum sum = {0};
    for (position p = first_position(dx); !p.done; advance(&p, dx)) {
        bool filled = selected[p.index[call->axis]];
        /* index_fill.grad-value */
        if (filled)
            oc_exact_sum_add(&sum, dout->dtype, get(dout, &p));
        /* index_fill.grad */
        set(dx, &p, filled ? 0 : get(dout, &p));
    }
    if (call->gradient_count > 1)
        oc_store_bits(dvalue->data, dvalue->dtype->width, oc_exact_sum_round(&sum, dvalue->dtype));
}

/* One flag for each place on the axis, so that a repeated index counts once. */
static oc_status fill_slices(oc_context *context, const oc_call *call)
{
    OC_TRY(check_bounds(context, call));
    /* An empty x is never visited, and its axis may be too long to flag. */
    int64_t length = oc_call_x(call)->count ? oc_call_axis_length(call) : 0;
    const oc_view *index = oc_call_given_index(call);
    bool *selected = oc_host_allocate(context, length, sizeof(bool));
    if (!selected)
        return OC_ERROR_MEMORY;
    memset(selected, false, (size_t)length);
    for (position p = first_position(index); length > 0 && !p.done; advance(&p, index))
        selected[place_on_axis(call, index, &p)] = true;
    (call->form == OC_FORM_GRADIENT ? fill_gradient : fill)(call, selected);
    free(selected);
    return OC_OK;
}

const oc_reference_operation oc_reference_index_fill = {.forward = fill_slices,
                                                        .gradient = fill_slices};

/* gather.select. index_select.select is the same, with one index for every line along the axis. */
static oc_status take(oc_context *context, const oc_call *call)
{
    OC_TRY(check_bounds(context, call));
    for (position p = first_position(&call->out); !p.done; advance(&p, &call->out)) {
        position from = indexed(call, &p);
        set(&call->out, &p, get(oc_call_x(call), &from));
    }
    return OC_OK;
}

/* In one line along the axis, the elements of the index that name each place, as linked lists. */
typedef struct {
    int64_t *last;     /* For each place. */
    int64_t *previous; /* For each element of the index. */
} repeats;

static void list_repeats(const oc_call *call, position p, repeats *n)
{
    for (int64_t place = 0; place < oc_call_axis_length(call); place++)
        n->last[place] = NONE;
    for (int64_t k = 0; k < call->index.axes[call->axis].length; k++) {
        p.index[call->axis] = k;
        int64_t *last = &n->last[place_on_axis(call, &call->index, &p)];
        n->previous[k] = *last;
        *last = k;
    }
}

typedef void line_rule(const oc_call *call, const repeats *n, position first);

static oc_status for_each_line(oc_context *context, const oc_call *call, line_rule *rule)
{
    OC_TRY(check_bounds(context, call));
    oc_view starts = *oc_call_x(call);
    starts.axes[call->axis].length = 1;
    int64_t length = starts.count ? oc_call_axis_length(call) : 0;
    int64_t count = starts.count ? call->index.axes[call->axis].length : 0;
    repeats n = {.last = oc_host_allocate(context, length, sizeof(int64_t))};
    n.previous = n.last ? oc_host_allocate(context, count, sizeof(int64_t)) : NULL;
    oc_status status = n.previous ? OC_OK : OC_ERROR_MEMORY;
    for (position p = first_position(&starts); n.previous && !p.done; advance(&p, &starts)) {
        list_repeats(call, p, &n);
        rule(call, &n, p);
    }
    free(n.last);
    free(n.previous);
    return status;
}

/* gather.grad, index_select.grad */
static void sum_over_repeats(const oc_call *call, const repeats *n, position p)
{
    for (int64_t *along = &p.index[call->axis]; *along < oc_call_axis_length(call); ++*along) {
        set(&call->gradients[0], &p, 0);
        if (n->last[*along] == NONE)
            continue;
        oc_exact_sum sum = {0};
        for (int64_t k = n->last[*along]; k != NONE; k = n->previous[k]) {
            position term = moved(call, p, k);
            oc_exact_sum_add(&sum, call->out.dtype, get(&call->out, &term));
        }
        set(&call->gradients[0], &p, oc_exact_sum_round(&sum, call->out.dtype));
    }
}

static oc_status take_gradient(oc_context *context, const oc_call *call)
{
    return for_each_line(context, call, sum_over_repeats);
}

const oc_reference_operation oc_reference_gather = {.forward = take, .gradient = take_gradient};
const oc_reference_operation oc_reference_index_select = {.forward = take,
                                                          .gradient = take_gradient};

/* scatter.select. In row-major order the last along the axis comes last, which is scatter.last. */
static oc_status put(oc_context *context, const oc_call *call)
{
    OC_TRY(check_bounds(context, call));
    copy_elements(oc_call_x(call), &call->out);
    for (position p = first_position(&call->index); !p.done; advance(&p, &call->index)) {
        position to = indexed(call, &p);
        set(&call->out, &to, get(&call->operands[VALUE], &p));
    }
    return OC_OK;
}

static void put_gradient_in_line(const oc_call *call, const repeats *n, position p)
{
    const oc_view *dout = &call->out, *dx = &call->gradients[0], *dsrc = &call->gradients[1];
    int64_t *along = &p.index[call->axis];

    /* scatter.grad, scatter.last: only the element that stayed has a gradient. */
    for (*along = 0; call->gradient_count > 1 && *along < dsrc->axes[call->axis].length; ++*along) {
        position to = indexed(call, &p);
        set(dsrc, &p, n->last[to.index[call->axis]] == *along ? get(dout, &to) : 0);
    }
    for (*along = 0; *along < oc_call_axis_length(call); ++*along)
        set(dx, &p, n->last[*along] == NONE ? get(dout, &p) : 0);
}

static oc_status put_gradient(oc_context *context, const oc_call *call)
{
    return for_each_line(context, call, put_gradient_in_line);
}

const oc_reference_operation oc_reference_scatter = {.forward = put, .gradient = put_gradient};
