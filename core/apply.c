/* apply's entry points: check the arguments, then hand over to the backend. */
#include "core/arguments.h"
#include "core/staging.h"

static oc_status run(oc_context *context, bool in_place, const DLTensor *x, unsigned flags,
                     oc_function f, const DLTensor *out)
{
    oc_view x_view, out_view;
    OC_TRY(oc_begin(context, in_place ? "apply_" : "apply"));
    OC_TRY(oc_check_input(context, "x", x, &x_view));
    if (flags & ~(unsigned)OC_APPLY_NEEDS_GRAD)
        return OC_REFUSE(context, "flags = %#x, but only OC_APPLY_NEEDS_GRAD is defined", flags);
    if (flags & OC_APPLY_NEEDS_GRAD)
        return OC_REFUSE(context, "x needs a gradient, which f cannot give");
    if (!f.element && !f.block)
        return OC_REFUSE(context, "f is NULL, but must be a function");
    OC_TRY(oc_check_output(context, in_place ? "x" : "out", out, &x_view, &out_view));

    oc_staging staging = {0};
    oc_status status = oc_stage(context, &staging, &x_view, &out_view);
    if (status == OC_OK)
        status = context->backend->apply(context, &x_view, &f, &out_view);
    return oc_staging_release(context, &staging, status);
}

oc_status oc_apply(oc_context *context, const DLTensor *x, unsigned flags, oc_element_function f,
                   void *user, const DLTensor *out)
{
    return run(context, false, x, flags, (oc_function){.element = f, .user = user}, out);
}

oc_status oc_apply_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                           oc_element_function f, void *user)
{
    return run(context, true, x, flags, (oc_function){.element = f, .user = user}, x);
}

oc_status oc_apply_blocks(oc_context *context, const DLTensor *x, unsigned flags,
                          oc_block_function f, void *user, const DLTensor *out)
{
    return run(context, false, x, flags, (oc_function){.block = f, .user = user}, out);
}

oc_status oc_apply_blocks_inplace(oc_context *context, const DLTensor *x, unsigned flags,
                                  oc_block_function f, void *user)
{
    return run(context, true, x, flags, (oc_function){.block = f, .user = user}, x);
}
