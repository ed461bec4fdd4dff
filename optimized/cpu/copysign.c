#include "core/bits.h"
#include "optimized/cpu/map.h"
#include "optimized/cpu/sum.h"

/* A number y, as a tensor of one element that is broadcast. */
typedef struct {
    oc_element bits;
    oc_view view;
} number_sign;

static const oc_view *sign_of_number(number_sign *sign, bool negative, const oc_view *shape)
{
    oc_store_bits(&sign->bits, shape->dtype->width, negative ? oc_sign_bit(shape->dtype) : 0);
    oc_view_scalar(&sign->view, shape->dtype, &sign->bits);
    oc_view_broadcast(&sign->view, shape);
    return &sign->view;
}

oc_status oc_cpu_copysign(oc_context *context, const oc_view *x, const oc_view *y, bool negative,
                          const oc_view *out)
{
    if (oc_is_unsigned(out->dtype))
        return context->backend->copy(context, x, out);

    number_sign number;
    const oc_width_rows *rows = oc_rows_for(context, out);
    oc_job job = {.views = {[OC_OUT] = out,
                            [OC_FIRST] = x,
                            [OC_CONTROL] = y ? y : sign_of_number(&number, negative, out)},
                  .kernel = oc_is_float(out->dtype) ? rows->copysign_float : rows->copysign_int};
    oc_map(context, &job);
    return OC_OK;
}

oc_status oc_cpu_copysign_grad(oc_context *context, const oc_view *x, const oc_view *y,
                               bool negative, const oc_view *dout, const oc_view *dx)
{
    number_sign number;
    oc_view broadcast_x;
    oc_view_assign(&broadcast_x, x);
    oc_view_broadcast(&broadcast_x, dout);
    const oc_view *signs = y ? y : sign_of_number(&number, negative, dout);
    const oc_width_rows *rows = oc_rows_for(context, dx);
    uint64_t infinity = oc_infinity_bits(dx->dtype);
    if (dx->count != dout->count) {
        oc_job terms = {
            .views = {[OC_FIRST] = signs, [OC_SECOND] = dout, [OC_CONTROL] = &broadcast_x},
            .constant = infinity};
        return oc_sum(context, &terms, rows->copysign_term, dx);
    }
    oc_map(context, &(oc_job){.views = {dx, &broadcast_x, dout, signs},
                              .kernel = rows->copysign_grad,
                              .constant = infinity});
    return OC_OK;
}
