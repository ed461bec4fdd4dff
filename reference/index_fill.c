#include "reference/exact_sum.h"
#include "reference/position.h"
#include "reference/reference.h"

#include <stdlib.h>

/* One flag for each position along the axis, so that a repeated index counts once. */
static bool *flag_selected(oc_context *context, const oc_view *x, const oc_selection *selection)
{
    /* An empty x is never visited, and its axis may be too long to flag. */
    if (x->count == 0)
        return oc_host_allocate(context, 0, sizeof(bool));

    int64_t length = x->axes[selection->axis].length;
    bool *selected = oc_host_allocate(context, length, sizeof(bool));
    if (selected) {
        memset(selected, false, (size_t)length);
        for (int64_t i = 0; i < selection->count; i++)
            selected[selection->positions[i]] = true;
    }
    return selected;
}

oc_status oc_reference_index_fill(oc_context *context, const oc_view *x,
                                  const oc_selection *selection, uint64_t value_bits,
                                  const oc_view *out)
{
    bool *selected = flag_selected(context, x, selection);
    if (!selected)
        return OC_ERROR_MEMORY;

    /* index_fill.select, index_fill.edge: the rest keep their bits. */
    for (position p = first_position(out); !p.done; advance(&p, out))
        set(out, &p, selected[p.index[selection->axis]] ? value_bits : get(x, &p));

    free(selected);
    return OC_OK;
}

oc_status oc_reference_index_fill_grad(oc_context *context, const oc_view *dout,
                                       const oc_selection *selection, const oc_view *dx,
                                       const oc_view *dvalue)
{
    bool *selected = flag_selected(context, dout, selection);
    if (!selected)
        return OC_ERROR_MEMORY;

    oc_exact_sum sum = {0};
    for (position p = first_position(dx); !p.done; advance(&p, dx)) {
        bool filled = selected[p.index[selection->axis]];
        /* index_fill.grad-value */
        if (filled)
            oc_exact_sum_add(&sum, dout->dtype, get(dout, &p));
        /* index_fill.grad */
        set(dx, &p, filled ? 0 : get(dout, &p));
    }
    if (dvalue)
        oc_store_bits(dvalue->data, dvalue->dtype->width, oc_exact_sum_round(&sum, dvalue->dtype));

    free(selected);
    return OC_OK;
}
