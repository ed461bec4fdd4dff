#include "reference/position.h"
#include "reference/reference.h"

/* apply.order: once for each element, in row-major order, up to the first failure.
 * The block form gets blocks of one element. */
static oc_status call_in_order(oc_context *context, const oc_call *call)
{
    const oc_view *x = oc_call_x(call), *out = &call->out;
    const oc_function *f = &call->function;
    for (position p = first_position(x); !p.done; advance(&p, x)) {
        oc_element result = {.u64 = 0};
        int status = f->element ? f->element(address(x, &p), &result, f->user)
                                : f->block(address(x, &p), &result, 1, context->stream, f->user);
        /* apply.error */
        OC_TRY(oc_function_status(context, status));
        /* apply.map, apply.exact */
        set(out, &p, oc_load_bits(&result, out->dtype->width));
    }
    return OC_OK;
}

const oc_reference_operation oc_reference_apply = {.forward = call_in_order};
