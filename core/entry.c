/* The public functions of the operations. */
#include "core/arguments.h"
#include "core/request.h"

/* Last come the operands, in braces, and then any other members of the request. */
#define RUN(name, out, ...)                                                                        \
    oc_invoke(context, &(oc_request){&oc_##name##_signature, OC_FORM_PLAIN, .outputs = {out},      \
                                     .operands = __VA_ARGS__})

#define RUN_IN_PLACE(name, ...)                                                                    \
    oc_invoke(context,                                                                             \
              &(oc_request){&oc_##name##_signature, OC_FORM_IN_PLACE, .operands = __VA_ARGS__})

#define RUN_GRADIENT(name, given_dout, first, second, ...)                                         \
    oc_invoke(context,                                                                             \
              &(oc_request){&oc_##name##_signature, OC_FORM_GRADIENT, .dout = (given_dout),        \
                            .outputs = {first, second}, .operands = __VA_ARGS__})

oc_status oc_copysign(oc_context *context, const DLTensor *x, oc_operand y, const DLTensor *out)
{
    return RUN(copysign, out, {oc_tensor(x), y});
}

oc_status oc_copysign_inplace(oc_context *context, const DLTensor *x, oc_operand y)
{
    return RUN_IN_PLACE(copysign, {oc_tensor(x), y});
}

oc_status oc_copysign_grad(oc_context *context, const DLTensor *x, oc_operand y,
                           const DLTensor *dout, const DLTensor *dx, const DLTensor *dy)
{
    return RUN_GRADIENT(copysign, dout, dx, dy, {oc_tensor(x), y});
}

oc_status oc_broadcast_shape(oc_context *context, const DLTensor *x, oc_operand y, int *rank,
                             int64_t shape[OC_MAX_RANK])
{
    oc_view first, second, result;
    OC_TRY(oc_begin(context, "copysign"));
    if (!rank || !shape)
        return OC_REFUSE(context, "%s is NULL, but must have room for the answer",
                         rank ? "shape" : "rank");
    oc_view_scalar(&first, &oc_dtypes[OC_INT8], NULL);
    oc_view_scalar(&second, &oc_dtypes[OC_INT8], NULL);
    OC_TRY(oc_check_shape(context, "x", x, &first));
    if (y.kind == OC_OPERAND_TENSOR)
        OC_TRY(oc_check_shape(context, "y", y.as.tensor, &second));
    oc_view_assign(&result, &first);
    if (!oc_broadcast_together(&result, &second))
        return OC_REFUSE(context, "x has shape %s and y has %s, which do not broadcast",
                         oc_shape_format(&first).text, oc_shape_format(&second).text);
    OC_TRY(oc_count_elements(context, "the result", &result));
    *rank = result.rank;
    for (int axis = 0; axis < result.rank; axis++)
        shape[axis] = result.axes[axis].length;
    return OC_OK;
}

oc_status oc_signbit(oc_context *context, const DLTensor *x, const DLTensor *out)
{
    return RUN(signbit, out, {oc_tensor(x)});
}

oc_status oc_negative(oc_context *context, const DLTensor *x, const DLTensor *out)
{
    return RUN(negative, out, {oc_tensor(x)});
}

oc_status oc_negative_inplace(oc_context *context, const DLTensor *x)
{
    return RUN_IN_PLACE(negative, {oc_tensor(x)});
}

oc_status oc_negative_grad(oc_context *context, const DLTensor *x, const DLTensor *dout,
                           const DLTensor *dx)
{
    return RUN_GRADIENT(negative, dout, dx, NULL, {oc_tensor(x)});
}

oc_status oc_abs(oc_context *context, const DLTensor *x, const DLTensor *out)
{
    return RUN(abs, out, {oc_tensor(x)});
}

oc_status oc_abs_inplace(oc_context *context, const DLTensor *x)
{
    return RUN_IN_PLACE(abs, {oc_tensor(x)});
}

oc_status oc_abs_grad(oc_context *context, const DLTensor *x, const DLTensor *dout,
                      const DLTensor *dx)
{
    return RUN_GRADIENT(abs, dout, dx, NULL, {oc_tensor(x)});
}

oc_status oc_where(oc_context *context, const DLTensor *condition, const DLTensor *x, oc_operand y,
                   const DLTensor *out)
{
    return RUN(where, out, {oc_tensor(condition), oc_tensor(x), y});
}

oc_status oc_where_grad(oc_context *context, const DLTensor *condition, const DLTensor *x,
                        oc_operand y, const DLTensor *dout, const DLTensor *dx, const DLTensor *dy)
{
    return RUN_GRADIENT(where, dout, dx, dy, {oc_tensor(condition), oc_tensor(x), y});
}

oc_status oc_masked_fill(oc_context *context, const DLTensor *x, const DLTensor *mask,
                         oc_operand value, const DLTensor *out)
{
    return RUN(masked_fill, out, {oc_tensor(x), oc_tensor(mask), value});
}

oc_status oc_masked_fill_inplace(oc_context *context, const DLTensor *x, const DLTensor *mask,
                                 oc_operand value)
{
    return RUN_IN_PLACE(masked_fill, {oc_tensor(x), oc_tensor(mask), value});
}

oc_status oc_masked_fill_grad(oc_context *context, const DLTensor *x, const DLTensor *mask,
                              oc_operand value, const DLTensor *dout, const DLTensor *dx,
                              const DLTensor *dvalue)
{
    return RUN_GRADIENT(masked_fill, dout, dx, dvalue, {oc_tensor(x), oc_tensor(mask), value});
}

oc_status oc_astype(oc_context *context, const DLTensor *x, DLDataType dtype, const DLTensor *out)
{
    return RUN(astype, out, {oc_tensor(x)}, .dtype = dtype);
}

oc_status oc_index_fill(oc_context *context, const DLTensor *x, oc_operand axis,
                        const DLTensor *index, oc_operand value, const DLTensor *out)
{
    return RUN(index_fill, out, {oc_tensor(x), axis, oc_tensor(index), value});
}

oc_status oc_index_fill_inplace(oc_context *context, const DLTensor *x, oc_operand axis,
                                const DLTensor *index, oc_operand value)
{
    return RUN_IN_PLACE(index_fill, {oc_tensor(x), axis, oc_tensor(index), value});
}

oc_status oc_index_fill_grad(oc_context *context, const DLTensor *x, oc_operand axis,
                             const DLTensor *index, oc_operand value, const DLTensor *dout,
                             const DLTensor *dx, const DLTensor *dvalue)
{
    return RUN_GRADIENT(index_fill, dout, dx, dvalue,
                        {oc_tensor(x), axis, oc_tensor(index), value});
}

oc_status oc_index_select(oc_context *context, const DLTensor *x, int64_t axis,
                          const DLTensor *index, const DLTensor *out)
{
    return RUN(index_select, out, {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

oc_status oc_index_select_grad(oc_context *context, const DLTensor *x, int64_t axis,
                               const DLTensor *index, const DLTensor *dout, const DLTensor *dx)
{
    return RUN_GRADIENT(index_select, dout, dx, NULL,
                        {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

oc_status oc_gather(oc_context *context, const DLTensor *x, int64_t axis, const DLTensor *index,
                    const DLTensor *out)
{
    return RUN(gather, out, {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

oc_status oc_gather_grad(oc_context *context, const DLTensor *x, int64_t axis,
                         const DLTensor *index, const DLTensor *dout, const DLTensor *dx)
{
    return RUN_GRADIENT(gather, dout, dx, NULL, {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

oc_status oc_scatter(oc_context *context, const DLTensor *x, int64_t axis, const DLTensor *index,
                     oc_operand src, const DLTensor *out)
{
    return RUN(scatter, out, {oc_tensor(x), oc_int(axis), oc_tensor(index), src});
}

oc_status oc_scatter_inplace(oc_context *context, const DLTensor *x, int64_t axis,
                             const DLTensor *index, oc_operand src)
{
    return RUN_IN_PLACE(scatter, {oc_tensor(x), oc_int(axis), oc_tensor(index), src});
}

oc_status oc_scatter_grad(oc_context *context, const DLTensor *x, int64_t axis,
                          const DLTensor *index, oc_operand src, const DLTensor *dout,
                          const DLTensor *dx, const DLTensor *dsrc)
{
    return RUN_GRADIENT(scatter, dout, dx, dsrc,
                        {oc_tensor(x), oc_int(axis), oc_tensor(index), src});
}

oc_status oc_apply(oc_context *context, const DLTensor *x, unsigned flags, oc_element_function f,
                   void *user, const DLTensor *out)
{
    return RUN(apply, out, {oc_tensor(x)}, .function = {f, NULL, user}, .flags = flags);
}

oc_status oc_apply_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                           oc_element_function f, void *user)
{
    return RUN_IN_PLACE(apply, {oc_tensor(x)}, .function = {f, NULL, user}, .flags = flags);
}

oc_status oc_apply_blocks(oc_context *context, const DLTensor *x, unsigned flags,
                          oc_block_function f, void *user, const DLTensor *out)
{
    return RUN(apply, out, {oc_tensor(x)}, .function = {NULL, f, user}, .flags = flags);
}

oc_status oc_apply_blocks_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                                  oc_block_function f, void *user)
{
    return RUN_IN_PLACE(apply, {oc_tensor(x)}, .function = {NULL, f, user}, .flags = flags);
}
