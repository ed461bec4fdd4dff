/* The signatures and entry points of the operations that take an index. */
#include "core/entry.h"

const oc_signature oc_index_fill_signature = {
    OC_ID_index_fill,
    {"index_fill", "index_fill_", "index_fill_grad"},
    OC_DRIVER_SCATTER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", OC_ROLE_AXIS, .has_second_form = true},
                 {"index", OC_ROLE_SLICE_INDEX, .has_second_form = true},
                 {"value", OC_ROLE_VALUE, .gradient = "dvalue"}},
};

oc_status oc_index_fill(oc_context *context, const DLTensor *x, oc_operand axis,
                        const DLTensor *index, oc_operand value, const DLTensor *out)
{
    return OC_RUN(index_fill, out, {oc_tensor(x), axis, oc_tensor(index), value});
}

oc_status oc_index_fill_inplace(oc_context *context, const DLTensor *x, oc_operand axis,
                                const DLTensor *index, oc_operand value)
{
    return OC_RUN_IN_PLACE(index_fill, {oc_tensor(x), axis, oc_tensor(index), value});
}

oc_status oc_index_fill_grad(oc_context *context, const DLTensor *x, oc_operand axis,
                             const DLTensor *index, oc_operand value, const DLTensor *dout,
                             const DLTensor *dx, const DLTensor *dvalue)
{
    return OC_RUN_GRADIENT(index_fill, dout, dx, dvalue,
                           {oc_tensor(x), axis, oc_tensor(index), value});
}

const oc_signature oc_index_select_signature = {
    OC_ID_index_select,
    {"index_select", NULL, "index_select_grad"},
    OC_DRIVER_GATHER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", .role = OC_ROLE_AXIS},
                 {"index", .role = OC_ROLE_SLICE_INDEX}},
};

oc_status oc_index_select(oc_context *context, const DLTensor *x, int64_t axis,
                          const DLTensor *index, const DLTensor *out)
{
    return OC_RUN(index_select, out, {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

oc_status oc_index_select_grad(oc_context *context, const DLTensor *x, int64_t axis,
                               const DLTensor *index, const DLTensor *dout, const DLTensor *dx)
{
    return OC_RUN_GRADIENT(index_select, dout, dx, NULL,
                           {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

const oc_signature oc_gather_signature = {
    OC_ID_gather,
    {"gather", NULL, "gather_grad"},
    OC_DRIVER_GATHER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", .role = OC_ROLE_AXIS},
                 {"index", .role = OC_ROLE_ELEMENT_INDEX}},
};

oc_status oc_gather(oc_context *context, const DLTensor *x, int64_t axis, const DLTensor *index,
                    const DLTensor *out)
{
    return OC_RUN(gather, out, {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

oc_status oc_gather_grad(oc_context *context, const DLTensor *x, int64_t axis,
                         const DLTensor *index, const DLTensor *dout, const DLTensor *dx)
{
    return OC_RUN_GRADIENT(gather, dout, dx, NULL, {oc_tensor(x), oc_int(axis), oc_tensor(index)});
}

const oc_signature oc_scatter_signature = {
    OC_ID_scatter,
    {"scatter", "scatter_", "scatter_grad"},
    OC_DRIVER_SCATTER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", .role = OC_ROLE_AXIS},
                 {"index", .role = OC_ROLE_ELEMENT_INDEX},
                 {"src", OC_ROLE_SOURCE, .gradient = "dsrc"}},
};

oc_status oc_scatter(oc_context *context, const DLTensor *x, int64_t axis, const DLTensor *index,
                     oc_operand src, const DLTensor *out)
{
    return OC_RUN(scatter, out, {oc_tensor(x), oc_int(axis), oc_tensor(index), src});
}

oc_status oc_scatter_inplace(oc_context *context, const DLTensor *x, int64_t axis,
                             const DLTensor *index, oc_operand src)
{
    return OC_RUN_IN_PLACE(scatter, {oc_tensor(x), oc_int(axis), oc_tensor(index), src});
}

oc_status oc_scatter_grad(oc_context *context, const DLTensor *x, int64_t axis,
                          const DLTensor *index, oc_operand src, const DLTensor *dout,
                          const DLTensor *dx, const DLTensor *dsrc)
{
    return OC_RUN_GRADIENT(scatter, dout, dx, dsrc,
                           {oc_tensor(x), oc_int(axis), oc_tensor(index), src});
}
