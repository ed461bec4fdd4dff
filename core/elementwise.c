/* The signatures and entry points of the operations that work element by element. */
#include "core/arguments.h"
#include "core/entry.h"

const oc_signature oc_copysign_signature = {
    OC_ID_copysign,
    {"copysign", "copysign_", "copysign_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"y", OC_ROLE_DATA_OR_SIGN, .gradient = "dy"}},
};

oc_status oc_copysign(oc_context *context, const DLTensor *x, oc_operand y, const DLTensor *out)
{
    return OC_RUN(copysign, out, {oc_tensor(x), y});
}

oc_status oc_copysign_inplace(oc_context *context, const DLTensor *x, oc_operand y)
{
    return OC_RUN_IN_PLACE(copysign, {oc_tensor(x), y});
}

oc_status oc_copysign_grad(oc_context *context, const DLTensor *x, oc_operand y,
                           const DLTensor *dout, const DLTensor *dx, const DLTensor *dy)
{
    return OC_RUN_GRADIENT(copysign, dout, dx, dy, {oc_tensor(x), y});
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

const oc_signature oc_signbit_signature = {
    OC_ID_signbit,
    {"signbit"},
    .operands = {{"x", .role = OC_ROLE_DATA}},
    .gives_bool = true,
};

oc_status oc_signbit(oc_context *context, const DLTensor *x, const DLTensor *out)
{
    return OC_RUN(signbit, out, {oc_tensor(x)});
}

const oc_signature oc_negative_signature = {
    OC_ID_negative,
    {"negative", "negative_", "negative_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"}},
    .domain = OC_DOMAIN_NUMBERS,
};

oc_status oc_negative(oc_context *context, const DLTensor *x, const DLTensor *out)
{
    return OC_RUN(negative, out, {oc_tensor(x)});
}

oc_status oc_negative_inplace(oc_context *context, const DLTensor *x)
{
    return OC_RUN_IN_PLACE(negative, {oc_tensor(x)});
}

oc_status oc_negative_grad(oc_context *context, const DLTensor *x, const DLTensor *dout,
                           const DLTensor *dx)
{
    return OC_RUN_GRADIENT(negative, dout, dx, NULL, {oc_tensor(x)});
}

const oc_signature oc_abs_signature = {
    OC_ID_abs,
    {"abs", "abs_", "abs_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"}},
};

oc_status oc_abs(oc_context *context, const DLTensor *x, const DLTensor *out)
{
    return OC_RUN(abs, out, {oc_tensor(x)});
}

oc_status oc_abs_inplace(oc_context *context, const DLTensor *x)
{
    return OC_RUN_IN_PLACE(abs, {oc_tensor(x)});
}

oc_status oc_abs_grad(oc_context *context, const DLTensor *x, const DLTensor *dout,
                      const DLTensor *dx)
{
    return OC_RUN_GRADIENT(abs, dout, dx, NULL, {oc_tensor(x)});
}

const oc_signature oc_where_signature = {
    OC_ID_where,
    {"where", NULL, "where_grad"},
    .operands = {{"condition", .role = OC_ROLE_MASK},
                 {"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"y", OC_ROLE_DATA_OR_VALUE, .gradient = "dy"}},
    .target = 1,
};

oc_status oc_where(oc_context *context, const DLTensor *condition, const DLTensor *x, oc_operand y,
                   const DLTensor *out)
{
    return OC_RUN(where, out, {oc_tensor(condition), oc_tensor(x), y});
}

oc_status oc_where_grad(oc_context *context, const DLTensor *condition, const DLTensor *x,
                        oc_operand y, const DLTensor *dout, const DLTensor *dx, const DLTensor *dy)
{
    return OC_RUN_GRADIENT(where, dout, dx, dy, {oc_tensor(condition), oc_tensor(x), y});
}

const oc_signature oc_masked_fill_signature = {
    OC_ID_masked_fill,
    {"masked_fill", "masked_fill_", "masked_fill_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"mask", .role = OC_ROLE_MASK},
                 {"value", OC_ROLE_VALUE, .gradient = "dvalue"}},
    .keeps_shape = true,
};

oc_status oc_masked_fill(oc_context *context, const DLTensor *x, const DLTensor *mask,
                         oc_operand value, const DLTensor *out)
{
    return OC_RUN(masked_fill, out, {oc_tensor(x), oc_tensor(mask), value});
}

oc_status oc_masked_fill_inplace(oc_context *context, const DLTensor *x, const DLTensor *mask,
                                 oc_operand value)
{
    return OC_RUN_IN_PLACE(masked_fill, {oc_tensor(x), oc_tensor(mask), value});
}

oc_status oc_masked_fill_grad(oc_context *context, const DLTensor *x, const DLTensor *mask,
                              oc_operand value, const DLTensor *dout, const DLTensor *dx,
                              const DLTensor *dvalue)
{
    return OC_RUN_GRADIENT(masked_fill, dout, dx, dvalue, {oc_tensor(x), oc_tensor(mask), value});
}

const oc_signature oc_astype_signature = {
    OC_ID_astype,
    {"astype"},
    .operands = {{"x", .role = OC_ROLE_DATA}, {"dtype", .role = OC_ROLE_DTYPE}},
};

oc_status oc_astype(oc_context *context, const DLTensor *x, DLDataType dtype, const DLTensor *out)
{
    return OC_RUN(astype, out, {oc_tensor(x)}, .dtype = dtype);
}
