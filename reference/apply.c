#include "reference/position.h"
#include "reference/reference.h"

/* apply.order: once for each element, in row-major order, up to the first failure.
 * The block form gets blocks of one element. */
oc_status oc_reference_apply(oc_context *context, const oc_view *x, const oc_function *f,
                             const oc_view *out)
{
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
