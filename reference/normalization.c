/* Means, variances and sums of exponentials, and the operations that scale a line by one of them.
 * Each takes the stable formula, in long double. */
#include "reference/request.h"

static long double mean_of(const oc_view *group)
{
    long double sum = 0;
    for (position p = first_position(group); !p.done; advance(&p, group))
        sum += real_at(group, &p);
    return sum / group->count;
}

static long double squares_about(const oc_view *group, long double center)
{
    long double sum = 0;
    for (position p = first_position(group); !p.done; advance(&p, group)) {
        long double distance = real_at(group, &p) - center;
        sum += distance * distance;
    }
    return sum;
}

/* It skips NaNs, which the sum of the exponentials then finds. */
static long double peak_of(const oc_view *group)
{
    long double peak = -INFINITY;
    for (position p = first_position(group); !p.done; advance(&p, group))
        peak = fmaxl(peak, real_at(group, &p));
    return peak;
}

static long double exponentials_about(const oc_view *group, long double peak)
{
    long double sum = 0;
    for (position p = first_position(group); !p.done; advance(&p, group))
        sum += expl(real_at(group, &p) - peak);
    return sum;
}

typedef enum {
    MEAN,
    VARIANCE,
    LOGSUMEXP,
} statistic;

static long double statistic_of(const request *r, statistic kind, const oc_view *group)
{
    if (kind == MEAN)
        return mean_of(group);
    if (kind == VARIANCE)
        return squares_about(group, mean_of(group)) /
               fmaxl((long double)group->count - number_at(r, 2), 0);
    long double peak = peak_of(group), shift = isinf(peak) ? 0 : peak;
    return shift + logl(exponentials_about(group, shift));
}

static oc_status reduce(request *r)
{
    statistic kind = *(const statistic *)r->detail;
    groups g;
    OC_TRY(require_floats(r));
    OC_TRY(oc_take_groups(r, kind == MEAN && argument(r, 2)->integer, &g));
    OC_TRY(oc_make_result(r, 0, &g.out));
    position start = first_position(&g.starts);
    for (position p = first_position(&g.out); !p.done;
         advance(&p, &g.out), advance(&start, &g.starts)) {
        g.group.data = r->x.count ? address(&g.starts, &start) : NULL;
        set(&g.out, &p, narrowed(g.out.dtype, statistic_of(r, kind, &g.group)));
    }
    return OC_OK;
}

static oc_status softmax(request *r)
{
    bool is_logarithm = *(const bool *)r->detail;
    oc_view out = r->x;
    int axis;
    OC_TRY(require_floats(r));
    OC_TRY(oc_take_axis(r, argument(r, 1)->integer, &axis));
    OC_TRY(oc_make_result(r, 0, &out));
    oc_view starts = with_length(r->x, axis, out.count > 0);
    for (position p = first_position(&starts); !p.done; advance(&p, &starts)) {
        oc_view line = line_at(&r->x, p, axis);
        long double peak = peak_of(&line), sum = exponentials_about(&line, peak);
        for (position q = p; q.index[axis] < line.count; q.index[axis]++) {
            long double gap = real_at(&r->x, &q) - peak;
            set(&out, &q, narrowed(out.dtype, is_logarithm ? gap - logl(sum) : expl(gap) / sum));
        }
    }
    return OC_OK;
}

static oc_status take_vector(request *r, int place, oc_view *vector)
{
    OC_TRY(oc_take_data(r, place, vector));
    if (r->x.rank == 0 || vector->rank != 1 || vector->count != r->x.axes[r->x.rank - 1].length)
        return OC_REFUSE(r->context, "a weight or bias must be as long as x's last axis");
    oc_view_broadcast(vector, &r->x);
    return OC_OK;
}

/* layer_norm is rms_norm about the mean, with a bias. */
static oc_status norm(request *r)
{
    bool is_centered = *(const bool *)r->detail;
    double eps = number_at(r, r->call->argument_count - 1);
    oc_view weight, bias, out = r->x;
    OC_TRY(require_floats(r));
    OC_TRY(take_vector(r, 1, &weight));
    if (is_centered)
        OC_TRY(take_vector(r, 2, &bias));
    OC_TRY(oc_make_result(r, 0, &out));
    int axis = out.rank - 1;
    oc_view starts = with_length(r->x, axis, out.count > 0);
    for (position p = first_position(&starts); !p.done; advance(&p, &starts)) {
        oc_view line = line_at(&r->x, p, axis);
        long double center = is_centered ? mean_of(&line) : 0;
        long double root = sqrtl(squares_about(&line, center) / line.count + eps);
        for (position q = p; q.index[axis] < line.count; q.index[axis]++) {
            long double y = (real_at(&r->x, &q) - center) / root * real_at(&weight, &q);
            set(&out, &q, narrowed(out.dtype, is_centered ? y + real_at(&bias, &q) : y));
        }
    }
    return OC_OK;
}

const reference_entry oc_normalization_entries[] = {
    {"mean", 3, reduce, &(const statistic){MEAN}},
    {"var", 3, reduce, &(const statistic){VARIANCE}},
    {"logsumexp", 2, reduce, &(const statistic){LOGSUMEXP}},
    {"softmax", 2, softmax, &(const bool){false}},
    {"log_softmax", 2, softmax, &(const bool){true}},
    {"layer_norm", 4, norm, &(const bool){true}},
    {"rms_norm", 3, norm, &(const bool){false}},
    {0},
};
