/* Two elements coincide when sum(step[i] * k[i]) = target has a solution with 0 <= k[i] <= most[i].
 * The search takes the largest step first and prunes by range and divisibility, which settles
 * sliced and permuted tensors almost at once. */
#include "core/overlap.h"

#include <stdlib.h>

/* About a tenth of a second. */
enum {
    SEARCH_STEPS = 1 << 23
};

/* Unsigned, because two spans of up to 2^63 bytes each are added. */
typedef struct {
    int count;
    struct term {
        uint64_t step, most;
        uint64_t reach, divisor; /* The largest sum, and the gcd, of this term and those after. */
    } terms[2 * OC_MAX_RANK + 1];
} equation;

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Keeps the terms in falling order of step, and joins those with the same step. */
static void add_term(equation *e, uint64_t step, uint64_t most)
{
    if (step == 0 || most == 0)
        return;
    int at = 0;
    while (at < e->count && e->terms[at].step > step)
        at++;
    if (at < e->count && e->terms[at].step == step) {
        e->terms[at].most += most;
        return;
    }
    for (int i = e->count++; i > at; i--)
        e->terms[i] = e->terms[i - 1];
    e->terms[at] = (struct term){.step = step, .most = most};
}

static void add_axes(equation *e, const oc_view *view)
{
    for (int axis = 0; axis < view->rank; axis++)
        add_term(e, (uint64_t)llabs(view->axes[axis].stride),
                 (uint64_t)view->axes[axis].length - 1);
}

static oc_overlap search(const equation *e, int first, uint64_t target, int64_t *steps_left)
{
    if (first == e->count)
        return target == 0 ? OC_OVERLAPPING : OC_DISJOINT;
    const struct term *term = &e->terms[first];
    if (target > term->reach || target % term->divisor != 0)
        return OC_DISJOINT;

    uint64_t rest = term->reach - term->step * term->most;
    uint64_t low = target > rest ? (target - rest - 1) / term->step + 1 : 0;
    uint64_t high = target / term->step < term->most ? target / term->step : term->most;
    for (uint64_t k = low; k <= high; k++) {
        if (--*steps_left < 0)
            return OC_UNDECIDED;
        oc_overlap found = search(e, first + 1, target - k * term->step, steps_left);
        if (found != OC_DISJOINT)
            return found;
    }
    return OC_DISJOINT;
}

static oc_overlap solve(equation *e, uint64_t target, int64_t *steps_left)
{
    uint64_t reach = 0, divisor = 0;
    for (int i = e->count - 1; i >= 0; i--) {
        e->terms[i].reach = reach += e->terms[i].step * e->terms[i].most;
        e->terms[i].divisor = divisor = gcd(e->terms[i].step, divisor);
    }
    return search(e, 0, target, steps_left);
}

typedef struct {
    uintptr_t first, last;
} byte_range;

static byte_range bounds(const oc_view *view)
{
    uintptr_t start = (uintptr_t)view->data;
    byte_range range = {start, start + (uintptr_t)view->dtype->width - 1};
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t reach = view->axes[axis].stride * (view->axes[axis].length - 1);
        if (reach < 0)
            range.first -= (uintptr_t)-reach;
        else
            range.last += (uintptr_t)reach;
    }
    return range;
}

oc_overlap oc_overlap_between(const oc_view *a, const oc_view *b)
{
    if (a->count == 0 || b->count == 0)
        return OC_DISJOINT;
    byte_range in_a = bounds(a), in_b = bounds(b);
    if (in_a.last < in_b.first || in_b.last < in_a.first)
        return OC_DISJOINT;

    /* Count up from a's first piece and down from b's last. Elements are aligned, so pieces of the
     * narrower width either coincide or are disjoint. */
    uint64_t a_width = (uint64_t)a->dtype->width, b_width = (uint64_t)b->dtype->width;
    uint64_t piece = a_width < b_width ? a_width : b_width;
    equation e = {0};
    add_axes(&e, a);
    add_axes(&e, b);
    add_term(&e, piece, (a_width + b_width) / piece - 2);
    int64_t steps_left = SEARCH_STEPS;
    return solve(&e, in_b.last + 1 - piece - in_a.first, &steps_left);
}

/* Whether each axis steps past all that the later ones reach, as in any row-major slice. */
static bool is_nested(const oc_view *view)
{
    int64_t reach = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        struct oc_axis it = view->axes[axis];
        if (it.length > 1 && llabs(it.stride) <= reach)
            return false;
        reach += llabs(it.stride) * (it.length - 1);
    }
    return true;
}

oc_overlap oc_overlap_within(const oc_view *view)
{
    if (view->count == 0 || is_nested(view))
        return OC_DISJOINT;

    /* Two positions first differ on some axis: by 1 to length - 1 there, and by anything from
     * -(length - 1) to length - 1 on each axis after it. */
    int64_t steps_left = SEARCH_STEPS;
    for (int axis = 0; axis < view->rank; axis++) {
        uint64_t step = (uint64_t)llabs(view->axes[axis].stride), later_reach = 0;
        if (view->axes[axis].length == 1)
            continue;
        equation e = {0};
        add_term(&e, step, (uint64_t)view->axes[axis].length - 2);
        for (int later = axis + 1; later < view->rank; later++) {
            uint64_t later_step = (uint64_t)llabs(view->axes[later].stride);
            uint64_t most = (uint64_t)view->axes[later].length - 1;
            add_term(&e, later_step, 2 * most);
            later_reach += later_step * most;
        }
        oc_overlap found =
            step > later_reach ? OC_DISJOINT : solve(&e, later_reach - step, &steps_left);
        if (found != OC_DISJOINT)
            return found;
    }
    return OC_DISJOINT;
}

bool oc_view_identical(const oc_view *a, const oc_view *b)
{
    if (a->data != b->data || a->dtype != b->dtype || !oc_view_same_shape(a, b))
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->axes[axis].stride != b->axes[axis].stride)
            return false;
    return true;
}
