/* apply's signature and entry points. */
#include "core/entry.h"

const oc_signature oc_apply_signature = {
    OC_ID_apply,
    {"apply", "apply_"},
    .operands = {{"x", .role = OC_ROLE_DATA}, {"f", .role = OC_ROLE_FUNCTION}},
};

oc_status oc_apply(oc_context *context, const DLTensor *x, unsigned flags, oc_element_function f,
                   void *user, const DLTensor *out)
{
    return OC_RUN(apply, out, {oc_tensor(x)}, .function = {f, NULL, user}, .flags = flags);
}

oc_status oc_apply_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                           oc_element_function f, void *user)
{
    return OC_RUN_IN_PLACE(apply, {oc_tensor(x)}, .function = {f, NULL, user}, .flags = flags);
}

oc_status oc_apply_blocks(oc_context *context, const DLTensor *x, unsigned flags,
                          oc_block_function f, void *user, const DLTensor *out)
{
    return OC_RUN(apply, out, {oc_tensor(x)}, .function = {NULL, f, user}, .flags = flags);
}

oc_status oc_apply_blocks_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                                  oc_block_function f, void *user)
{
    return OC_RUN_IN_PLACE(apply, {oc_tensor(x)}, .function = {NULL, f, user}, .flags = flags);
}
