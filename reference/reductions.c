/* Sums and extremes along axes. The clauses rule only on float sums that are exact in any order,
 * or in float32, so a double adds them. */
#include "core/arguments.h"
#include "reference/request.h"

#include <inttypes.h>

typedef enum {
    SUM,
    MAX,
    MIN,
    ANY,
    ALL,
    ARGMAX,
    ARGMIN,
} reduction;

/* What the elements so far come to. */
typedef struct {
    int64_t count, nonzero, best_at;
    uint64_t integer_sum, best;
    double real_sum;
} totals;

/* reduction.extreme, reduction.nan and argument.first: a NaN beats all, and a tie changes nothing.
 */
static bool beats(reduction kind, const oc_dtype *dtype, uint64_t element, uint64_t best)
{
    if (is_a_nan(dtype, element) || is_a_nan(dtype, best))
        return !is_a_nan(dtype, best);
    int64_t a = rank_of(dtype, element), b = rank_of(dtype, best);
    return kind == MAX || kind == ARGMAX ? a > b : a < b;
}

static void take_in(totals *t, reduction kind, const oc_dtype *dtype, uint64_t element)
{
    if (kind == SUM && oc_is_float(dtype)) {
        t->real_sum += real_of(dtype, element);
    } else if (kind == SUM) {
        t->integer_sum += (uint64_t)integer_of(dtype, element);
    } else if (kind == ANY || kind == ALL) {
        t->nonzero += rank_of(dtype, element) != 0;
    } else if (t->count == 0 || beats(kind, dtype, element, t->best)) {
        t->best = element;
        t->best_at = t->count;
    }
    t->count++;
}

static uint64_t outcome(const totals *t, reduction kind, const oc_dtype *dtype)
{
    switch (kind) {
    case SUM:
        return oc_is_float(dtype) ? rounded(dtype, t->real_sum) : t->integer_sum;
    case ANY:
        return t->nonzero > 0;
    case ALL:
        return t->nonzero == t->count;
    case MAX:
    case MIN:
        return t->best;
    default:
        return (uint64_t)t->best_at;
    }
}

static const oc_dtype *result_dtype(reduction kind, const oc_dtype *dtype)
{
    if (kind == ANY || kind == ALL)
        return &oc_dtypes[OC_BOOL];
    return kind == MAX || kind == MIN || (kind == SUM && oc_is_float(dtype)) ? dtype
                                                                             : &oc_dtypes[OC_INT64];
}

static oc_status reduce(request *r)
{
    reduction kind = *(const reduction *)r->detail;
    groups g;
    OC_TRY(oc_take_groups(r, kind < ARGMAX && argument(r, 2)->integer, &g));
    if (g.group.count == 0 && kind != SUM && kind != ANY && kind != ALL) /* reduction.empty */
        return OC_REFUSE(r->context, "there is no element to choose");
    g.out.dtype = result_dtype(kind, r->x.dtype);
    OC_TRY(oc_make_result(r, 0, &g.out));
    position start = first_position(&g.starts);
    for (position p = first_position(&g.out); !p.done;
         advance(&p, &g.out), advance(&start, &g.starts)) {
        totals t = {0};
        g.group.data = r->x.count ? address(&g.starts, &start) : NULL;
        for (position q = first_position(&g.group); !q.done; advance(&q, &g.group))
            take_in(&t, kind, r->x.dtype, get(&g.group, &q));
        set(&g.out, &p, outcome(&t, kind, r->x.dtype));
    }
    return OC_OK;
}

/* cumulative_sum.prefix */
static oc_status cumulative_sum(request *r)
{
    oc_view out = r->x;
    int axis;
    OC_TRY(oc_take_axis(r, argument(r, 1)->integer, &axis));
    out.dtype = result_dtype(SUM, r->x.dtype);
    OC_TRY(oc_make_result(r, 0, &out));
    oc_view starts = with_length(r->x, axis, 1);
    for (position p = first_position(&starts); !p.done; advance(&p, &starts)) {
        totals t = {0};
        for (position q = p; q.index[axis] < out.axes[axis].length; q.index[axis]++) {
            take_in(&t, SUM, r->x.dtype, get(&r->x, &q));
            set(&out, &q, outcome(&t, SUM, r->x.dtype));
        }
    }
    return OC_OK;
}

/* It gives the index the shape of src. */
static oc_status take_index(request *r, int axis, const oc_view *src, oc_view *index)
{
    bool is_of_slices = *(const bool *)r->detail;
    OC_TRY(oc_check_input(r->context, "index", argument(r, 2)->tensor, index));
    if (index->dtype->id != OC_INT32 && index->dtype->id != OC_INT64)
        return OC_REFUSE(r->context, "index must be int32 or int64");
    if (!are_alike(&r->x, src, axis) ||
        (is_of_slices ? index->rank != 1 || index->count != src->axes[axis].length
                      : !oc_view_same_shape(index, src)))
        return OC_REFUSE(r->context, "the shapes of x, index and src do not fit");
    int64_t n = r->x.axes[axis].length, step = index->axes[0].stride;
    for (position p = first_position(index); !p.done; advance(&p, index)) {
        int64_t at = integer_of(index->dtype, get(index, &p));
        if (at < -n || at >= n) /* accumulate.bounds */
            return OC_REFUSE(r->context, "the index %" PRId64 " is outside the axis", at);
    }
    for (int i = 0; is_of_slices && i < src->rank; i++)
        index->axes[i] = (struct oc_axis){src->axes[i].length, i == axis ? step : 0};
    index->rank = src->rank;
    return OC_OK;
}

/* accumulate.repeats and accumulate.negative */
static oc_status accumulate(request *r)
{
    oc_view index, src, out = r->x;
    int axis;
    OC_TRY(oc_take_axis(r, argument(r, 1)->integer, &axis));
    OC_TRY(oc_check_input(r->context, "src", argument(r, 3)->tensor, &src));
    if (src.dtype != out.dtype)
        return OC_REFUSE(r->context, "src must have x's dtype");
    OC_TRY(take_index(r, axis, &src, &index));
    OC_TRY(oc_make_result(r, 0, &out));
    copy_elements(&r->x, &out);
    for (position p = first_position(&src); !p.done; advance(&p, &src)) {
        position to = p;
        int64_t at = integer_of(index.dtype, get(&index, &p));
        to.index[axis] = at < 0 ? at + out.axes[axis].length : at;
        totals t = {0};
        take_in(&t, SUM, out.dtype, get(&out, &to));
        take_in(&t, SUM, out.dtype, get(&src, &p));
        set(&out, &to, outcome(&t, SUM, out.dtype));
    }
    return OC_OK;
}

const reference_entry oc_reduction_entries[] = {
    {"sum", 3, reduce, &(const reduction){SUM}},
    {"max", 3, reduce, &(const reduction){MAX}},
    {"min", 3, reduce, &(const reduction){MIN}},
    {"any", 3, reduce, &(const reduction){ANY}},
    {"all", 3, reduce, &(const reduction){ALL}},
    {"argmax", 2, reduce, &(const reduction){ARGMAX}},
    {"argmin", 2, reduce, &(const reduction){ARGMIN}},
    {"cumulative_sum", 2, cumulative_sum, NULL},
    {"scatter_add", 4, accumulate, &(const bool){false}},
    {"index_add", 4, accumulate, &(const bool){true}},
    {0},
};
