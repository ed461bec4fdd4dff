/* index_fill as an elementwise select, by a mask that runs along the axis. */
#include "optimized/cpu/map.h"
#include "optimized/cpu/scatter.h"
#include "optimized/cpu/sum.h"

#include <stdlib.h>
#include <string.h>

enum {
    INLINE_MASK_BYTES = 4096
};

typedef struct {
    oc_view view;
    int8_t *allocated;
    int8_t bytes[INLINE_MASK_BYTES]; /* Spares a small call the allocation. */
} mask;

/* How many mask bytes each position of the axis gets. Slices too short to be rows of their own are
 * spelled out, if the mask is then used several times over. */
static int64_t bytes_per_position(const oc_view *shape, int axis)
{
    int64_t inner = 1;
    for (int later = axis + 1; later < shape->rank; later++)
        inner *= shape->axes[later].length;
    bool is_short = inner * shape->dtype->width < 2 * OC_LINE_BYTES;
    return is_short && shape->count / inner / shape->axes[axis].length >= 4 ? inner : 1;
}

static oc_status make_mask(oc_context *context, const oc_selection *selection, const oc_view *shape,
                           mask *m)
{
    int64_t length = shape->axes[selection->axis].length,
            each = bytes_per_position(shape, selection->axis);
    int8_t *bytes = m->bytes;
    m->allocated = NULL;
    if (length * each > INLINE_MASK_BYTES) {
        bytes = m->allocated = oc_host_allocate(context, length, (size_t)each);
        if (!bytes)
            return OC_ERROR_MEMORY;
    }
    memset(bytes, 0, (size_t)(length * each));
    for (int64_t i = 0; each == 1 && i < selection->count; i++)
        bytes[selection->positions[i]] = -1;
    for (int64_t i = 0; each > 1 && i < selection->count; i++)
        memset(bytes + selection->positions[i] * each, -1, (size_t)each);

    oc_view_scalar(&m->view, &oc_dtypes[OC_INT8], bytes);
    oc_view_broadcast(&m->view, shape);
    int64_t stride = 1;
    for (int axis = each > 1 ? shape->rank - 1 : selection->axis; axis >= selection->axis; axis--) {
        m->view.axes[axis].stride = shape->axes[axis].length > 1 ? stride : 0;
        stride *= shape->axes[axis].length;
    }
    return OC_OK;
}

/* In place, a pass over everything pays only when most cache lines hold several slices' elements
 * and one of them is selected. */
static bool is_sparse(const oc_selection *selection, const oc_view *out)
{
    struct oc_axis axis = out->axes[selection->axis];
    int64_t slices_in_a_line = axis.stride ? OC_LINE_BYTES / llabs(axis.stride) : 0;
    return slices_in_a_line < 2 || selection->count < axis.length / slices_in_a_line;
}

oc_status oc_cpu_index_fill(oc_context *context, const oc_view *x, const oc_selection *selection,
                            uint64_t value_bits, const oc_view *out)
{
    if (out->count == 0)
        return OC_OK;
    if (x->data == out->data && is_sparse(selection, out))
        return oc_scatter(context, selection, value_bits, out);

    mask m;
    OC_TRY(make_mask(context, selection, out, &m));
    oc_map(context, &(oc_job){.views = {[OC_OUT] = out, [OC_FIRST] = x, [OC_CONTROL] = &m.view},
                              .kernel = oc_rows_for(context, out)->select,
                              .constant = value_bits,
                              .sliced = oc_rows_for(context, out)->select_slices});
    free(m.allocated);
    return OC_OK;
}

oc_status oc_cpu_index_fill_grad(oc_context *context, const oc_view *dout,
                                 const oc_selection *selection, const oc_view *dx,
                                 const oc_view *dvalue)
{
    if (!dvalue)
        return oc_cpu_index_fill(context, dout, selection, 0, dx);
    if (dout->count == 0)
        return context->backend->zero(context, dvalue);

    oc_view total;
    oc_view_assign(&total, dvalue);
    for (; total.rank < dout->rank; total.rank++)
        total.axes[total.rank] = (struct oc_axis){1, 0};

    mask m;
    OC_TRY(make_mask(context, selection, dout, &m));
    const oc_width_rows *rows = oc_rows_for(context, dx);
    oc_job job = {.views = {[OC_OUT] = dx, [OC_FIRST] = dout, [OC_CONTROL] = &m.view},
                  .kernel = rows->select};
    oc_status status = oc_sum(context, &job, rows->keep, &total);
    free(m.allocated);
    return status;
}
