#include "reference/request.h"

#include "core/arguments.h"
#include "core/request.h"

#include <inttypes.h>

const reference_entry *oc_find_entry(const char *name)
{
    static const reference_entry *const tables[] = {
        oc_elementwise_entries, oc_move_entries,       oc_reduction_entries,
        oc_ordering_entries,    oc_elementary_entries, oc_normalization_entries,
        oc_product_entries,     oc_window_entries,     NULL};
    for (const reference_entry *const *table = tables; *table; table++)
        for (const reference_entry *each = *table; each->name; each++)
            if (strcmp(each->name, name) == 0)
                return each;
    return NULL;
}

oc_status oc_reference_by_name(oc_context *context, oc_port_call *call)
{
    const reference_entry *entry = oc_find_entry(call->operation);
    if (!entry)
        return oc_refuse_operation(context, call->operation);
    context->operation = entry->name;
    if (call->argument_count != entry->argument_count)
        return OC_REFUSE(context, "it takes %d arguments", entry->argument_count);
    request r = {.context = context, .call = call, .detail = entry->detail};
    OC_TRY(oc_check_input(context, "x", call->arguments[0]->tensor, &r.x));
    return entry->run(&r);
}

oc_status oc_take_data(request *r, int place, oc_view *view)
{
    const oc_port_argument *a = argument(r, place);
    const oc_dtype *dtype = r->x.dtype;
    if (a->kind == OC_PORT_TENSOR) {
        OC_TRY(oc_check_input(r->context, "an operand", a->tensor, view));
        return view->dtype == dtype ? OC_OK : OC_REFUSE(r->context, "it takes only one dtype");
    }
    uint64_t bits;
    oc_operand number = a->kind == OC_PORT_FLOAT ? oc_float(a->real) : oc_int(a->integer);
    if (a->kind < OC_PORT_BOOL || a->kind > OC_PORT_FLOAT ||
        !oc_number_convert(oc_number_from_operand(number), dtype, &bits))
        return OC_REFUSE(r->context, "an operand is no number that %s holds", dtype->name);
    oc_store_bits(&r->numbers[place], dtype->width, bits);
    oc_view_scalar(view, dtype, &r->numbers[place]);
    return OC_OK;
}

oc_status oc_take_axis(request *r, int64_t given, int *axis)
{
    int rank = r->x.rank;
    if (given < -rank || given >= rank)
        return OC_REFUSE(r->context, "x has rank %d, and so no axis %" PRId64, rank, given);
    *axis = (int)(given < 0 ? given + rank : given);
    return OC_OK;
}

/* reduction.axes and reduction.no-axes */
static oc_status take_axes(request *r, bool is_reduced[])
{
    const oc_port_argument *a = argument(r, 1);
    for (int axis = 0; axis < r->x.rank; axis++)
        is_reduced[axis] = a->kind == OC_PORT_NONE;
    for (int i = 0, axis; i < (a->kind == OC_PORT_INT ? 1 : a->count); i++) {
        OC_TRY(oc_take_axis(r, a->kind == OC_PORT_INT ? a->integer : a->integers[i], &axis));
        if (is_reduced[axis])
            return OC_REFUSE(r->context, "axis %d is named twice", axis);
        is_reduced[axis] = true;
    }
    return OC_OK;
}

oc_status oc_take_groups(request *r, bool keeps_axes, groups *g)
{
    bool is_reduced[OC_MAX_RANK];
    OC_TRY(take_axes(r, is_reduced));
    *g = (groups){.starts = r->x, .group = r->x, .out = {.dtype = r->x.dtype}};
    for (int axis = 0; axis < r->x.rank; axis++) {
        oc_view *without = is_reduced[axis] ? &g->starts : &g->group;
        *without = with_length(*without, axis, 1);
        if (keeps_axes || !is_reduced[axis])
            g->out.axes[g->out.rank++] = g->starts.axes[axis];
    }
    return OC_OK;
}

/* tensor.broadcast */
oc_status oc_take_shape(request *r, oc_view *view, const oc_view *other)
{
    oc_view given = *view;
    if (oc_broadcast_together(view, other))
        return OC_OK;
    return OC_REFUSE(r->context, "the shapes %s and %s do not broadcast",
                     oc_shape_format(&given).text, oc_shape_format(other).text);
}

oc_status oc_make_result(request *r, int place, oc_view *view)
{
    int64_t shape[OC_MAX_RANK];
    for (int axis = 0; axis < view->rank; axis++)
        if ((shape[axis] = view->axes[axis].length) < 0)
            return OC_REFUSE(r->context, "the result would have a negative length");
    DLDataType dtype = {(uint8_t)view->dtype->code, (uint8_t)(8 * view->dtype->width), 1};
    const DLTensor *made = r->call->output(r->call, place, dtype, view->rank, shape);
    return made ? oc_check_input(r->context, "the result", made, view)
                : OC_FAIL(r->context, OC_ERROR_MEMORY, "there is no room for the result");
}
