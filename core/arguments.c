#include "core/arguments.h"

#include "core/overlap.h"

#include <inttypes.h>

oc_status oc_count_elements(oc_context *context, const char *name, oc_view *view)
{
    bool empty = false, overflow = false;
    int64_t count = 1, bytes;
    for (int axis = 0; axis < view->rank; axis++) {
        empty |= view->axes[axis].length == 0;
        overflow |= __builtin_mul_overflow(count, view->axes[axis].length, &count);
    }
    if (!empty && (overflow || __builtin_mul_overflow(count, view->dtype->width, &bytes)))
        return OC_REFUSE(context, "%s has shape %s, whose size overflows 64 bits", name,
                         oc_shape_format(view).text);
    view->count = count;
    return OC_OK;
}

oc_status oc_check_shape(oc_context *context, const char *name, const DLTensor *tensor,
                         oc_view *view)
{
    if (!tensor)
        return OC_REFUSE(context, "%s is NULL, but must be a tensor", name);
    if (tensor->ndim < 0 || tensor->ndim > OC_MAX_RANK)
        return OC_REFUSE(context, "%s has rank %d, outside [0, %d]", name, tensor->ndim,
                         OC_MAX_RANK);
    if (tensor->ndim > 0 && !tensor->shape)
        return OC_REFUSE(context, "%s has rank %d but a NULL shape", name, tensor->ndim);

    view->rank = tensor->ndim;
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t length = tensor->shape[axis];
        if (length < 0)
            return OC_REFUSE(context, "%s has the negative length %" PRId64 " on axis %d", name,
                             length, axis);
        view->axes[axis] = (struct oc_axis){length, 0};
    }
    return OC_OK;
}

oc_status oc_check_dtype(oc_context *context, const char *name, DLDataType given,
                         const oc_dtype **dtype)
{
    if ((*dtype = oc_dtype_from_dlpack(given)))
        return OC_OK;
    return OC_REFUSE(context,
                     "%s has dtype (code %d, %d bits, %d lanes), but must be bool, uint8, "
                     "int8 to int64, float16 to float64, bfloat16 or, in astype, a float8",
                     name, given.code, given.bits, given.lanes);
}

/* False unless every element's address, and the distance between any two, can be computed. */
static bool read_strides(const DLTensor *tensor, oc_view *view)
{
    int64_t below = 0, above = view->dtype->width, dense = 1, span;
    bool overflow = false;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        struct oc_axis *it = &view->axes[axis];
        if (it->length == 1)
            continue;
        int64_t elements = tensor->strides ? tensor->strides[axis] : dense, reach;
        dense *= it->length;
        overflow |= __builtin_mul_overflow(elements, view->dtype->width, &it->stride);
        overflow |= __builtin_mul_overflow(it->stride, it->length - 1, &reach);
        overflow |= reach < 0 ? __builtin_sub_overflow(below, reach, &below)
                              : __builtin_add_overflow(above, reach, &above);
    }
    intptr_t first, end;
    return !overflow && !__builtin_add_overflow(below, above, &span) &&
           !__builtin_add_overflow((intptr_t)tensor->data, tensor->byte_offset, &first) &&
           !__builtin_add_overflow(first, above, &end) && first >= below;
}

oc_status oc_check_input(oc_context *context, const char *name, const DLTensor *tensor,
                         oc_view *view)
{
    OC_TRY(oc_check_shape(context, name, tensor, view));
    if (tensor->device.device_type != context->backend->device)
        return OC_REFUSE(context, "%s has DLPack device type %d, but the %s backend takes %d", name,
                         (int)tensor->device.device_type, context->backend->name,
                         (int)context->backend->device);
    if (!oc_is_own_device(context, tensor->device))
        return OC_REFUSE(context, "%s is on device %d, but the context belongs to device %d", name,
                         tensor->device.device_id, context->device_id);
    OC_TRY(oc_check_dtype(context, name, tensor->dtype, &view->dtype));
    OC_TRY(oc_count_elements(context, name, view));

    view->data = NULL;
    if (view->count == 0)
        return OC_OK;
    if (!tensor->data)
        return OC_REFUSE(context, "%s has %" PRId64 " elements but NULL data", name, view->count);
    if (!read_strides(tensor, view))
        return OC_REFUSE(context, "%s has strides or an offset that overflow the address space",
                         name);
    view->data = (char *)tensor->data + tensor->byte_offset;
    if ((uintptr_t)view->data & (uintptr_t)(view->dtype->width - 1))
        return OC_REFUSE(context, "%s is at %p, but %s must be aligned to %d bytes", name,
                         (void *)view->data, view->dtype->name, view->dtype->width);
    return OC_OK;
}

oc_status oc_check_input_like(oc_context *context, const char *name, const DLTensor *tensor,
                              const oc_view *like, oc_view *view)
{
    OC_TRY(oc_check_input(context, name, tensor, view));
    if (view->dtype != like->dtype)
        return OC_REFUSE(context, "%s has dtype %s, but must have %s", name, view->dtype->name,
                         like->dtype->name);
    if (!oc_view_same_shape(view, like))
        return OC_REFUSE(context, "%s has shape %s, but must have %s", name,
                         oc_shape_format(view).text, oc_shape_format(like).text);
    return OC_OK;
}

static oc_status refuse_overlap(oc_context *context, oc_overlap overlap, const char *name,
                                const char *other)
{
    if (overlap == OC_OVERLAPPING)
        return OC_REFUSE(context, "%s overlaps %s, but each output element needs its own memory",
                         name, other);
    if (overlap == OC_UNDECIDED)
        return OC_REFUSE(context, "%s has strides too tangled to show that it does not overlap %s",
                         name, other);
    return OC_OK;
}

oc_status oc_check_output(oc_context *context, const char *name, const DLTensor *tensor,
                          const oc_view *like, oc_view *view)
{
    OC_TRY(oc_check_input_like(context, name, tensor, like, view));
    return refuse_overlap(context, oc_overlap_within(view), name, "itself");
}

oc_status oc_check_apart(oc_context *context, const char *name, const oc_view *view,
                         const char *other_name, const oc_view *other)
{
    return refuse_overlap(context, oc_overlap_between(view, other), name, other_name);
}
