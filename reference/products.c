/* matmul and attention. Floats are multiplied and added in long double. */
#include "reference/request.h"

#include <stdlib.h>

static uint64_t element(const oc_view *line, int64_t i)
{
    return oc_load_bits(line->data + i * line->axes[0].stride, line->dtype->width);
}

static long double real_dot(const oc_view *a, const oc_view *b)
{
    long double sum = 0;
    for (int64_t i = 0; i < a->count; i++)
        sum += (long double)real_of(a->dtype, element(a, i)) * real_of(b->dtype, element(b, i));
    return sum;
}

/* It wraps. */
static uint64_t integer_dot(const oc_view *a, const oc_view *b)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < a->count; i++)
        sum += element(a, i) * element(b, i);
    return sum;
}

/* Takes an axis out of the view, and returns it as a line. */
static oc_view take_out(oc_view *view, int axis)
{
    oc_view line = {.dtype = view->dtype, .count = view->axes[axis].length, .rank = 1};
    line.axes[0] = view->axes[axis];
    for (view->rank--; axis < view->rank; axis++)
        view->axes[axis] = view->axes[axis + 1];
    return line;
}

/* Without the axis that is summed over, and with an axis of length 1 for the other's rows or
 * columns, the operands broadcast to the result. */
static oc_status matmul(request *r)
{
    oc_view x = r->x, y;
    OC_TRY(oc_take_data(r, 1, &y));
    if (x.rank == 0 || y.rank == 0 || x.dtype->id == OC_BOOL)
        return OC_REFUSE(r->context, "it takes no bool, and nothing of rank 0");
    bool are_matrices = x.rank > 1 && y.rank > 1;
    oc_view row = take_out(&x, x.rank - 1), column = take_out(&y, y.rank > 1 ? y.rank - 2 : 0);
    if (row.count != column.count)
        return OC_REFUSE(r->context, "x's rows and y's columns differ in length");
    if (are_matrices) {
        x.axes[x.rank++] = (struct oc_axis){1, 0};
        y.axes[y.rank] = y.axes[y.rank - 1];
        y.axes[y.rank++ - 1] = (struct oc_axis){1, 0};
    }
    oc_view out = x;
    OC_TRY(oc_take_shape(r, &out, &y));
    OC_TRY(oc_make_result(r, 0, &out));
    oc_view_broadcast(&x, &out);
    oc_view_broadcast(&y, &out);
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        row.data = row.count ? address(&x, &p) : NULL;
        column.data = row.count ? address(&y, &p) : NULL;
        set(&out, &p,
            oc_is_float(out.dtype) ? narrowed(out.dtype, real_dot(&row, &column))
                                   : integer_dot(&row, &column));
    }
    return OC_OK;
}

enum {
    BATCH,
    HEAD,
    TIME,
    WIDTH,
};

static oc_status take_keys_and_values(request *r, oc_view *k, oc_view *v)
{
    const oc_view *q = &r->x;
    OC_TRY(require_floats(r));
    OC_TRY(oc_take_data(r, 1, k));
    OC_TRY(oc_take_data(r, 2, v));
    if (q->rank != 4 || k->rank != 4 || !are_alike(k, v, WIDTH) ||
        q->axes[BATCH].length != k->axes[BATCH].length ||
        q->axes[WIDTH].length != k->axes[WIDTH].length)
        return OC_REFUSE(r->context, "the shapes of q, k and v do not fit");
    int64_t heads = q->axes[HEAD].length, shared = k->axes[HEAD].length;
    if (shared ? heads % shared : heads)
        return OC_REFUSE(r->context, "k's heads must divide q's");
    return OC_OK;
}

/* The softmax of the query's scaled products with the first `count` keys of a head. */
static void weigh(const oc_view *query, const oc_view *k, position at, int64_t count,
                  long double *weights)
{
    long double peak = -INFINITY, sum = 0;
    for (int64_t i = 0; i < count; i++) {
        at.index[TIME] = i;
        oc_view key = line_at(k, at, WIDTH);
        weights[i] = real_dot(query, &key) / sqrtl(query->count);
        peak = fmaxl(peak, weights[i]);
    }
    for (int64_t i = 0; i < count; i++)
        sum += weights[i] = expl(weights[i] - peak);
    for (int64_t i = 0; i < count; i++)
        weights[i] /= sum;
}

/* Neighbouring heads of q share one of k and v. If it is causal, query i sees keys 0 to i. */
static oc_status attention(request *r)
{
    oc_view k, v;
    OC_TRY(take_keys_and_values(r, &k, &v));
    oc_view out = with_length(r->x, WIDTH, v.axes[WIDTH].length);
    OC_TRY(oc_make_result(r, 0, &out));
    int64_t keys = k.axes[TIME].length;
    long double *weights = calloc((size_t)keys + 1, sizeof *weights);
    if (!weights)
        return OC_FAIL(r->context, OC_ERROR_MEMORY, "there is no room for the weights");
    oc_view starts = with_length(out, WIDTH, out.count > 0);
    for (position p = first_position(&starts); !p.done; advance(&p, &starts)) {
        int64_t seen = argument(r, 3)->integer && p.index[TIME] < keys ? p.index[TIME] + 1 : keys;
        position at = p;
        at.index[HEAD] /= out.axes[HEAD].length / k.axes[HEAD].length;
        oc_view query = line_at(&r->x, p, WIDTH);
        weigh(&query, &k, at, seen, weights);
        for (position q = p; q.index[WIDTH] < out.axes[WIDTH].length; q.index[WIDTH]++) {
            at.index[WIDTH] = q.index[WIDTH];
            oc_view values = line_at(&v, at, TIME);
            long double sum = 0;
            for (int64_t i = 0; i < seen; i++)
                sum += weights[i] * real_of(v.dtype, element(&values, i));
            set(&out, &q, narrowed(out.dtype, sum));
        }
    }
    free(weights);
    return OC_OK;
}

const reference_entry oc_product_entries[] = {
    {"matmul", 2, matmul, NULL},
    {"attention", 4, attention, NULL},
    {0},
};
