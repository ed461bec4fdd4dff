/* The operations that move elements as they are. Each says where an element of the result is from.
 */
#include "reference/request.h"

/* concat.join */
static oc_status concat(request *r)
{
    oc_view y;
    int axis;
    OC_TRY(oc_take_data(r, 1, &y));
    OC_TRY(oc_take_axis(r, argument(r, 2)->integer, &axis));
    if (!are_alike(&r->x, &y, axis))
        return OC_REFUSE(r->context, "x and y may differ only along the axis");
    int64_t n = r->x.axes[axis].length;
    oc_view out = with_length(r->x, axis, n + y.axes[axis].length);
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        position from = p;
        from.index[axis] -= p.index[axis] < n ? 0 : n;
        set(&out, &p, get(p.index[axis] < n ? &r->x : &y, &from));
    }
    return OC_OK;
}

/* flip.reverse */
static oc_status flip(request *r)
{
    oc_view out = r->x;
    int axis;
    OC_TRY(oc_take_axis(r, argument(r, 1)->integer, &axis));
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        position from = p;
        from.index[axis] = out.axes[axis].length - 1 - p.index[axis];
        set(&out, &p, get(&r->x, &from));
    }
    return OC_OK;
}

/* roll.shift */
static oc_status roll(request *r)
{
    oc_view out = r->x;
    int axis;
    OC_TRY(oc_take_axis(r, argument(r, 2)->integer, &axis));
    OC_TRY(oc_make_result(r, 0, &out));
    int64_t n = out.axes[axis].length, shift = argument(r, 1)->integer;
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        position from = p;
        from.index[axis] = (p.index[axis] - shift % n + n) % n;
        set(&out, &p, get(&r->x, &from));
    }
    return OC_OK;
}

/* tile.repeat */
static oc_status tile(request *r)
{
    const oc_port_argument *repetitions = argument(r, 1);
    oc_view x = r->x, out = x;
    if (repetitions->count > OC_MAX_RANK)
        return OC_REFUSE(r->context, "there are too many repetitions");

    /* They line up with the last axes, and x gains leading ones if it has too few. */
    x.rank = out.rank = repetitions->count > x.rank ? repetitions->count : x.rank;
    for (int axis = 0; axis < x.rank; axis++) {
        int own = axis - x.rank + r->x.rank, given = axis - x.rank + repetitions->count;
        int64_t times = given < 0 ? 1 : repetitions->integers[given];
        x.axes[axis] = own < 0 ? (struct oc_axis){1, 0} : r->x.axes[own];
        if (times < 0 || __builtin_mul_overflow(x.axes[axis].length, times, &out.axes[axis].length))
            return OC_REFUSE(r->context, "a repetition is negative, or too large");
    }
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        position from = p;
        for (int axis = 0; axis < x.rank; axis++)
            from.index[axis] %= x.axes[axis].length;
        set(&out, &p, get(&x, &from));
    }
    return OC_OK;
}

/* triangle.mask */
static oc_status triangle(request *r)
{
    bool is_lower = *(const bool *)r->detail;
    oc_view out = r->x;
    if (out.rank < 2)
        return OC_REFUSE(r->context, "x must have rank 2 or more");
    OC_TRY(oc_make_result(r, 0, &out));
    int64_t k = argument(r, 1)->integer;
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        int64_t diagonal = p.index[out.rank - 1] - p.index[out.rank - 2];
        set(&out, &p, (is_lower ? diagonal <= k : diagonal >= k) ? get(&r->x, &p) : 0);
    }
    return OC_OK;
}

/* pad.constant and pad.crop */
static oc_status pad(request *r)
{
    const int64_t *widths = argument(r, 1)->integers;
    oc_view value, out = r->x;
    OC_TRY(oc_take_data(r, 2, &value));
    if (argument(r, 1)->count != 2 * out.rank || value.rank > 0)
        return OC_REFUSE(r->context, "it takes two widths for each axis, and one value");
    for (int i = 0; i < 2 * out.rank; i++)
        if (__builtin_add_overflow(out.axes[i / 2].length, widths[i], &out.axes[i / 2].length))
            return OC_REFUSE(r->context, "a width is too large");
    OC_TRY(oc_make_result(r, 0, &out));
    for (position p = first_position(&out); !p.done; advance(&p, &out)) {
        position from = p;
        bool is_inside = true;
        for (int64_t axis = 0; axis < out.rank; axis++) {
            from.index[axis] -= widths[2 * axis];
            is_inside &= from.index[axis] >= 0 && from.index[axis] < r->x.axes[axis].length;
        }
        set(&out, &p, get(is_inside ? &r->x : &value, &from));
    }
    return OC_OK;
}

const reference_entry oc_move_entries[] = {
    {"concat", 3, concat, NULL},
    {"flip", 2, flip, NULL},
    {"roll", 3, roll, NULL},
    {"tile", 2, tile, NULL},
    {"tril", 2, triangle, &(const bool){true}},
    {"triu", 2, triangle, &(const bool){false}},
    {"pad", 3, pad, NULL},
    {0},
};
