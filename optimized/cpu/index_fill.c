/* index_fill as an elementwise select, by a mask that runs along the axis. */
#include "optimized/cpu/program.h"
#include "optimized/cpu/slices.h"

#include <stdlib.h>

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

static oc_status make_mask(oc_context *context, const oc_call *call, mask *m)
{
    const oc_view *shape = &call->out, *index = oc_call_given_index(call);
    int64_t length = oc_call_axis_length(call), each = bytes_per_position(shape, call->axis);
    int8_t *bytes = m->bytes;
    m->allocated = NULL;
    if (length * each > INLINE_MASK_BYTES) {
        bytes = m->allocated = oc_host_allocate(context, length, (size_t)each);
        if (!bytes)
            return OC_ERROR_MEMORY;
    }
    memset(bytes, 0, (size_t)(length * each));
    for (int64_t i = 0; each == 1 && i < index->count; i++)
        bytes[oc_slice_position(index, i, length)] = 1;
    for (int64_t i = 0; each > 1 && i < index->count; i++)
        memset(bytes + oc_slice_position(index, i, length) * each, 1, (size_t)each);

    oc_view_scalar(&m->view, &oc_dtypes[OC_BOOL], bytes);
    oc_view_broadcast(&m->view, shape);
    int64_t stride = 1;
    for (int axis = each > 1 ? shape->rank - 1 : call->axis; axis >= call->axis; axis--) {
        m->view.axes[axis].stride = shape->axes[axis].length > 1 ? stride : 0;
        stride *= shape->axes[axis].length;
    }
    return OC_OK;
}

/* In place, a pass over everything pays only when most cache lines hold several slices' elements
 * and one of them is selected. */
static bool is_sparse(int64_t count, struct oc_axis axis)
{
    int64_t slices_in_a_line = axis.stride ? OC_LINE_BYTES / llabs(axis.stride) : 0;
    return slices_in_a_line < 2 || count < axis.length / slices_in_a_line;
}

static oc_status fill(oc_context *context, const oc_call *call, const oc_view *x, void *element,
                      const oc_view *out)
{
    const oc_view *index = oc_call_given_index(call);
    if (x->data == out->data && is_sparse(index->count, out->axes[call->axis]))
        return oc_fill_slices(context, index, call->axis, oc_load_bits(element, out->dtype->width),
                              out);

    mask m;
    oc_view value;
    oc_program program;
    OC_TRY(make_mask(context, call, &m));
    oc_view_scalar(&value, out->dtype, element);
    oc_view_broadcast(&value, out);
    oc_job job =
        oc_program_job(&program, context,
                       &(oc_formula){OC_EXPRESSION_select, .inputs = {x, &value, &m.view}}, out);
    job.sliced = oc_rows_for(context, out)->select_slices;
    oc_map(context, &job);
    free(m.allocated);
    return OC_OK;
}

static oc_status write_both_gradients(oc_context *context, const oc_call *call)
{
    mask m;
    double *scratch;
    OC_TRY(make_mask(context, call, &m));
    oc_status status = oc_sum_allocate(context, &call->out, &scratch);
    if (status == OC_OK)
        oc_sum(context, &(oc_formula){OC_EXPRESSION_keep, .inputs = {&call->out, NULL, &m.view}},
               &call->gradients[1], &call->gradients[0], scratch);
    free(scratch);
    free(m.allocated);
    return status;
}

oc_status oc_cpu_index_fill(oc_context *context, const oc_call *call)
{
    if (call->out.count == 0) {
        if (call->gradient_count > 1)
            oc_cpu_zero(context, &call->gradients[1]);
        return OC_OK;
    }
    if (call->gradient_count > 1)
        return write_both_gradients(context, call);
    if (call->gradient_count == 1)
        return fill(context, call, &call->out, &(oc_element){.u64 = 0}, call->gradients);
    return fill(context, call, oc_call_x(call), oc_call_stored(call)->data, &call->out);
}
