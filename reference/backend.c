#include "reference/position.h"
#include "reference/reference.h"

static oc_status copy(oc_context *context, const oc_view *from, const oc_view *to)
{
    (void)context;
    for (position p = first_position(to); !p.done; advance(&p, to))
        set(to, &p, get(from, &p));
    return OC_OK;
}

static oc_status zero(oc_context *context, const oc_view *out)
{
    (void)context;
    for (position p = first_position(out); !p.done; advance(&p, out))
        set(out, &p, 0);
    return OC_OK;
}

const oc_backend *oc_backend_reference(void)
{
    static const oc_backend backend = {
        .name = "reference",
        .device = kDLCPU,
        .copy = copy,
        .zero = zero,
        .copysign = oc_reference_copysign,
        .copysign_grad = oc_reference_copysign_grad,
        .index_fill = oc_reference_index_fill,
        .index_fill_grad = oc_reference_index_fill_grad,
        .apply = oc_reference_apply,
    };
    return &backend;
}
