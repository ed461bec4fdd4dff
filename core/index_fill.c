/* index_fill's entry points: check the arguments, then hand over to the backend. */
#include "core/arguments.h"
#include "core/bits.h"
#include "core/staging.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    INLINE_POSITIONS = 256
};

typedef struct {
    oc_view x, index;
    uint64_t value_bits;
    oc_selection selection;
    int64_t *allocated_positions;
    int64_t inline_positions[INLINE_POSITIONS]; /* Spares a small call the allocation. */
    oc_staging staging;
} operands;

static oc_status check_rank(oc_context *context, const char *name, const DLTensor *tensor, int rank,
                            oc_view *view)
{
    OC_TRY(oc_check_input(context, name, tensor, view));
    if (view->rank != rank)
        return OC_REFUSE(context, "%s has shape %s, but must have rank %d", name,
                         oc_shape_format(view).text, rank);
    return OC_OK;
}

static oc_status check_index_dtype(oc_context *context, const char *name, const oc_view *view)
{
    if (view->dtype->id != OC_INT32 && view->dtype->id != OC_INT64)
        return OC_REFUSE(context, "%s has dtype %s, but must have int32 or int64", name,
                         view->dtype->name);
    return OC_OK;
}

static oc_status read_axis(oc_context *context, oc_operand operand, int rank, int *axis)
{
    int64_t given;
    if (operand.kind == OC_OPERAND_INT) {
        given = operand.as.integer;
    } else if (operand.kind == OC_OPERAND_TENSOR) {
        oc_view view;
        uint64_t bits;
        OC_TRY(check_rank(context, "axis", operand.as.tensor, 0, &view));
        OC_TRY(check_index_dtype(context, "axis", &view));
        OC_TRY(oc_download_scalar(context, &view, &bits));
        given = oc_sign_extend(bits, view.dtype->width);
    } else {
        return OC_REFUSE(context, "axis must be an int, or an int32 or int64 tensor of rank 0");
    }
    if (given < -rank || given >= rank)
        return OC_REFUSE(context, "axis = %" PRId64 " is outside [%d, %d)", given, -rank, rank);
    *axis = (int)(given < 0 ? given + rank : given);
    return OC_OK;
}

static oc_status read_value(oc_context *context, oc_operand operand, const oc_dtype *dtype,
                            uint64_t *bits)
{
    oc_number number;
    if (operand.kind == OC_OPERAND_TENSOR) {
        oc_view view;
        OC_TRY(check_rank(context, "value", operand.as.tensor, 0, &view));
        OC_TRY(oc_download_scalar(context, &view, bits));
        if (view.dtype == dtype)
            return OC_OK;
        number = oc_number_from_bits(view.dtype, *bits);
    } else {
        OC_TRY(oc_check_number(context, "value", operand, &number));
    }
    if (oc_number_convert(number, dtype, bits))
        return OC_OK;
    uint64_t sign = oc_sign_bit(dtype);
    return OC_REFUSE(context, "value = %s is outside [%s%" PRIu64 ", %" PRIu64 "], the range of %s",
                     oc_number_format(number).text, oc_is_unsigned(dtype) ? "" : "-",
                     oc_is_unsigned(dtype) ? 0 : sign,
                     (oc_is_unsigned(dtype) ? 2 * sign : sign) - 1, dtype->name);
}

/* Allocates nothing, so a caller may return at once if it fails. */
static oc_status check_operands(oc_context *context, const DLTensor *x, oc_operand axis,
                                const DLTensor *index, oc_operand value, operands *in)
{
    in->allocated_positions = NULL;
    in->staging.count = 0;
    OC_TRY(oc_check_input(context, "x", x, &in->x));
    if (in->x.rank == 0)
        return OC_REFUSE(context, "x has rank 0, but must have an axis to fill along");
    OC_TRY(read_axis(context, axis, in->x.rank, &in->selection.axis));
    OC_TRY(check_rank(context, "index", index, 1, &in->index));
    OC_TRY(check_index_dtype(context, "index", &in->index));
    return read_value(context, value, in->x.dtype, &in->value_bits);
}

/* Copies the indices to the host, which also frees them from any overlap with an output. */
static oc_status read_positions(oc_context *context, operands *in)
{
    int64_t count = in->index.count, length = in->x.axes[in->selection.axis].length;
    int64_t *positions = in->inline_positions;
    if (count > INLINE_POSITIONS) {
        positions = in->allocated_positions = oc_host_allocate(context, count, sizeof *positions);
        if (!positions)
            return OC_ERROR_MEMORY;
    }
    /* int32 indices land in the upper half, so widening them never overtakes the reading. */
    int width = in->index.dtype->width;
    char *given = (char *)(positions + count) - count * width;
    OC_TRY(oc_download(context, &in->index, given));
    for (int64_t i = 0; i < count; i++) {
        int64_t position = oc_sign_extend(oc_load_bits(given + i * width, width), width);
        if (position < -length || position >= length)
            return OC_REFUSE(context,
                             "index[%" PRId64 "] = %" PRId64 " is outside [%" PRId64 ", %" PRId64
                             ") for axis %d",
                             i, position, -length, length, in->selection.axis);
        positions[i] = position < 0 ? position + length : position;
    }
    in->selection.positions = positions;
    in->selection.count = count;
    return OC_OK;
}

static oc_status release(oc_context *context, operands *in, oc_status status)
{
    free(in->allocated_positions);
    return oc_staging_release(context, &in->staging, status);
}

static oc_status run(oc_context *context, operands *in, const char *out_name, const DLTensor *out)
{
    oc_view out_view;
    OC_TRY(oc_check_output(context, out_name, out, &in->x, &out_view));
    oc_status status = read_positions(context, in);
    if (status == OC_OK)
        status = oc_stage(context, &in->staging, &in->x, &out_view);
    if (status == OC_OK)
        status = context->backend->index_fill(context, &in->x, &in->selection, in->value_bits,
                                              &out_view);
    return release(context, in, status);
}

oc_status oc_index_fill(oc_context *context, const DLTensor *x, oc_operand axis,
                        const DLTensor *index, oc_operand value, const DLTensor *out)
{
    operands in;
    OC_TRY(oc_begin(context, "index_fill"));
    OC_TRY(check_operands(context, x, axis, index, value, &in));
    return run(context, &in, "out", out);
}

oc_status oc_index_fill_inplace(oc_context *context, const DLTensor *x, oc_operand axis,
                                const DLTensor *index, oc_operand value)
{
    operands in;
    OC_TRY(oc_begin(context, "index_fill_"));
    OC_TRY(check_operands(context, x, axis, index, value, &in));
    return run(context, &in, "x", x);
}

oc_status oc_index_fill_grad(oc_context *context, const DLTensor *x, oc_operand axis,
                             const DLTensor *index, oc_operand value, const DLTensor *dout,
                             const DLTensor *dx, const DLTensor *dvalue)
{
    operands in;
    oc_view dout_view, dx_view, scalar, dvalue_view;
    OC_TRY(oc_begin(context, "index_fill_grad"));
    OC_TRY(check_operands(context, x, axis, index, value, &in));
    OC_TRY(oc_check_differentiable(context, &in.x));
    OC_TRY(oc_check_input_like(context, "dout", dout, &in.x, &dout_view));
    OC_TRY(oc_check_output(context, "dx", dx, &in.x, &dx_view));
    oc_view_scalar(&scalar, in.x.dtype, NULL);
    if (dvalue)
        OC_TRY(oc_check_second_gradient(context, "dvalue", dvalue, value, &scalar, &dx_view,
                                        &dvalue_view));

    oc_status status = read_positions(context, &in);
    if (status == OC_OK)
        status = oc_stage(context, &in.staging, &dout_view, &dx_view);
    if (status == OC_OK)
        status = context->backend->index_fill_grad(context, &dout_view, &in.selection, &dx_view,
                                                   dvalue ? &dvalue_view : NULL);
    return release(context, &in, status);
}
