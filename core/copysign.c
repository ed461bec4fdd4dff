/* copysign's entry points: check the arguments, then hand over to the backend. */
#include "core/arguments.h"
#include "core/flat.h"
#include "core/staging.h"

typedef struct {
    oc_view x, y;   /* A number y has a view of rank 0 with no data. */
    oc_view result; /* Without data or strides. */
    bool y_is_tensor, y_is_negative;
} operands;

static int64_t length_from_end(const oc_view *view, int from_end)
{
    return from_end <= view->rank ? view->axes[view->rank - from_end].length : 1;
}

static oc_status broadcast(oc_context *context, const oc_view *x, const oc_view *y, oc_view *result)
{
    oc_view_scalar(result, x->dtype, NULL);
    result->rank = x->rank > y->rank ? x->rank : y->rank;
    for (int from_end = 1; from_end <= result->rank; from_end++) {
        int64_t in_x = length_from_end(x, from_end), in_y = length_from_end(y, from_end);
        if (in_x != in_y && in_x != 1 && in_y != 1)
            return OC_REFUSE(context, "x has shape %s and y has %s, which do not broadcast",
                             oc_shape_format(x).text, oc_shape_format(y).text);
        result->axes[result->rank - from_end] = (struct oc_axis){in_x == 1 ? in_y : in_x, 0};
    }
    return oc_count_elements(context, "the result", result);
}

static oc_status check_operands(oc_context *context, const DLTensor *x, oc_operand y, operands *in)
{
    OC_TRY(oc_check_input(context, "x", x, &in->x));
    in->y_is_tensor = y.kind == OC_OPERAND_TENSOR;
    in->y_is_negative = false;
    if (in->y_is_tensor) {
        OC_TRY(oc_check_input(context, "y", y.as.tensor, &in->y));
        if (in->y.dtype != in->x.dtype)
            return OC_REFUSE(context, "y has dtype %s, but must have x's, %s", in->y.dtype->name,
                             in->x.dtype->name);
    } else {
        oc_number number;
        OC_TRY(oc_check_number(context, "y", y, &number));
        in->y_is_negative = number.negative;
        oc_view_scalar(&in->y, in->x.dtype, NULL);
    }
    return broadcast(context, &in->x, &in->y, &in->result);
}

oc_status oc_broadcast_shape(oc_context *context, const DLTensor *x, oc_operand y, int *rank,
                             int64_t shape[OC_MAX_RANK])
{
    operands in;
    OC_TRY(oc_begin(context, "copysign"));
    if (!rank || !shape)
        return OC_REFUSE(context, "%s is NULL, but must have room for the answer",
                         rank ? "shape" : "rank");
    oc_view_scalar(&in.x, &oc_dtypes[OC_INT8], NULL);
    oc_view_scalar(&in.y, &oc_dtypes[OC_INT8], NULL);
    OC_TRY(oc_check_shape(context, "x", x, &in.x));
    if (y.kind == OC_OPERAND_TENSOR)
        OC_TRY(oc_check_shape(context, "y", y.as.tensor, &in.y));
    OC_TRY(broadcast(context, &in.x, &in.y, &in.result));
    *rank = in.result.rank;
    for (int axis = 0; axis < in.result.rank; axis++)
        shape[axis] = in.result.axes[axis].length;
    return OC_OK;
}

static oc_status stage_and_run(oc_context *context, oc_staging *staging, operands *in,
                               const oc_view *out)
{
    oc_view_broadcast(&in->x, out);
    OC_TRY(oc_stage(context, staging, &in->x, out));
    if (in->y_is_tensor) {
        oc_view_broadcast(&in->y, out);
        OC_TRY(oc_stage(context, staging, &in->y, out));
    }
    return context->backend->copysign(context, &in->x, in->y_is_tensor ? &in->y : NULL,
                                      in->y_is_negative, out);
}

static oc_status run(oc_context *context, operands *in, const char *out_name, const DLTensor *out)
{
    oc_view out_view;
    OC_TRY(oc_check_output(context, out_name, out, &in->result, &out_view));
    oc_staging staging = {0};
    oc_status status = stage_and_run(context, &staging, in, &out_view);
    return oc_staging_release(context, &staging, status);
}

oc_status oc_copysign(oc_context *context, const DLTensor *x, oc_operand y, const DLTensor *out)
{
    operands in;
    OC_TRY(oc_begin(context, "copysign"));
    oc_view flat[3];
    if (y.kind == OC_OPERAND_TENSOR &&
        oc_flatten(context, 3, (const DLTensor *[]){out, x, y.as.tensor}, flat))
        return context->backend->copysign(context, &flat[1], &flat[2], false, &flat[0]);

    OC_TRY(check_operands(context, x, y, &in));
    return run(context, &in, "out", out);
}

oc_status oc_copysign_inplace(oc_context *context, const DLTensor *x, oc_operand y)
{
    operands in;
    OC_TRY(oc_begin(context, "copysign_"));
    oc_view flat[2];
    if (y.kind == OC_OPERAND_TENSOR &&
        oc_flatten(context, 2, (const DLTensor *[]){x, y.as.tensor}, flat))
        return context->backend->copysign(context, &flat[0], &flat[1], false, &flat[0]);

    OC_TRY(check_operands(context, x, y, &in));
    if (!oc_view_same_shape(&in.x, &in.result))
        return OC_REFUSE(context, "y has shape %s, which would grow x from its shape %s",
                         oc_shape_format(&in.y).text, oc_shape_format(&in.x).text);
    return run(context, &in, "x", x);
}

static oc_status stage_and_run_grad(oc_context *context, oc_staging *staging, operands *in,
                                    oc_view *dout, oc_view *dx)
{
    oc_view padded = {.rank = dout->rank, .count = dx->count};
    for (int axis = 0; axis < padded.rank; axis++)
        padded.axes[axis].length = length_from_end(dx, padded.rank - axis);
    oc_view_broadcast(&in->x, &padded);
    oc_view_broadcast(dx, &padded);

    OC_TRY(oc_stage(context, staging, &in->x, dx));
    OC_TRY(oc_stage(context, staging, dout, dx));
    if (in->y_is_tensor) {
        oc_view_broadcast(&in->y, dout);
        OC_TRY(oc_stage(context, staging, &in->y, dx));
    }
    return context->backend->copysign_grad(context, &in->x, in->y_is_tensor ? &in->y : NULL,
                                           in->y_is_negative, dout, dx);
}

oc_status oc_copysign_grad(oc_context *context, const DLTensor *x, oc_operand y,
                           const DLTensor *dout, const DLTensor *dx, const DLTensor *dy)
{
    operands in;
    oc_view dout_view, dx_view, dy_view;
    OC_TRY(oc_begin(context, "copysign_grad"));
    OC_TRY(check_operands(context, x, y, &in));
    OC_TRY(oc_check_differentiable(context, &in.x));
    OC_TRY(oc_check_input_like(context, "dout", dout, &in.result, &dout_view));
    OC_TRY(oc_check_output(context, "dx", dx, &in.x, &dx_view));
    if (dy)
        OC_TRY(oc_check_second_gradient(context, "dy", dy, y, &in.y, &dx_view, &dy_view));

    oc_staging staging = {0};
    oc_status status = stage_and_run_grad(context, &staging, &in, &dout_view, &dx_view);
    status = oc_staging_release(context, &staging, status);
    /* Last, because dy may overlap any input. */
    return status == OC_OK && dy ? context->backend->zero(context, &dy_view) : status;
}
