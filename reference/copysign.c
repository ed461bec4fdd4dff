#include "reference/exact_sum.h"
#include "reference/position.h"
#include "reference/reference.h"

/* copysign.zero, copysign.nan: y's sign is its sign bit, whatever its value. */
static bool has_sign_bit(const oc_view *view, const position *p)
{
    return (get(view, p) & oc_sign_bit(view->dtype)) != 0;
}

static uint64_t with_sign(const oc_dtype *dtype, uint64_t x, bool negative)
{
    uint64_t sign = oc_sign_bit(dtype);

    /* copysign.sign, copysign.payload: only the sign bit changes. */
    if (oc_is_float(dtype))
        return negative ? x | sign : x & ~sign;

    /* copysign.integer: uint8 and bool have no sign to change. */
    if (oc_is_unsigned(dtype))
        return x;

    /* copysign.integer-edge: negation wraps, so the most negative integer maps to itself. */
    uint64_t magnitude = x & sign ? -x : x;
    return negative ? -magnitude : magnitude;
}

oc_status oc_reference_copysign(oc_context *context, const oc_view *x, const oc_view *y,
                                bool negative, const oc_view *out)
{
    (void)context;
    for (position p = first_position(out); !p.done; advance(&p, out))
        set(out, &p, with_sign(out->dtype, get(x, &p), y ? has_sign_bit(y, &p) : negative));
    return OC_OK;
}

/* x has stride 0 along the axes that are summed over, so a position of dout serves for it too. */
static uint64_t gradient_term(const oc_view *x, const oc_view *y, bool negative,
                              const oc_view *dout, const position *p)
{
    uint64_t sign = oc_sign_bit(x->dtype);
    uint64_t magnitude = get(x, p) & ~sign;

    /* copysign.grad-edge, copysign.grad-bits */
    if (magnitude == 0)
        return 0;
    if (magnitude >= oc_infinity_bits(x->dtype))
        return oc_nan_bits(x->dtype);

    /* copysign.grad */
    bool same_sign = has_sign_bit(x, p) == (y ? has_sign_bit(y, p) : negative);
    return same_sign ? get(dout, p) : get(dout, p) ^ sign;
}

oc_status oc_reference_copysign_grad(oc_context *context, const oc_view *x, const oc_view *y,
                                     bool negative, const oc_view *dout, const oc_view *dx)
{
    (void)context;
    if (oc_view_same_shape(dx, dout)) {
        for (position p = first_position(dx); !p.done; advance(&p, dx))
            set(dx, &p, gradient_term(x, y, negative, dout, &p));
        return OC_OK;
    }

    /* The positions of dout that one element of x was broadcast to, relative to that element. */
    oc_view spread = *dout;
    spread.count = dx->count ? dout->count / dx->count : 0;
    for (int axis = 0; axis < dx->rank; axis++)
        if (dx->axes[axis].length != 1)
            spread.axes[axis].length = 1;

    for (position p = first_position(dx); !p.done; advance(&p, dx)) {
        oc_exact_sum sum = {0};
        position term = p;
        for (position q = first_position(&spread); !q.done; advance(&q, &spread)) {
            for (int axis = 0; axis < dx->rank; axis++)
                term.index[axis] = p.index[axis] + q.index[axis];
            oc_exact_sum_add(&sum, dx->dtype, gradient_term(x, y, negative, dout, &term));
        }
        set(dx, &p, oc_exact_sum_round(&sum, dx->dtype));
    }
    return OC_OK;
}
