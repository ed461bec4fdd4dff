#include "core/flat.h"

/* Past this, the full checks are lost in the work. Below it, no product here can overflow. */
enum {
    MOST_ELEMENTS = 1 << 12
};

/* The count of elements, or 0 unless the tensor is small, row-major and shaped like the model. */
static int64_t flat_count(const DLTensor *tensor, const DLTensor *model)
{
    if (tensor->ndim != model->ndim || tensor->ndim < 1 || tensor->ndim > OC_MAX_RANK ||
        !tensor->shape)
        return 0;
    int64_t count = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
        int64_t length = tensor->shape[axis];
        if (length != model->shape[axis] || length < 1 || length > MOST_ELEMENTS ||
            (tensor->strides && tensor->strides[axis] != count))
            return 0;
        if ((count *= length) > MOST_ELEMENTS)
            return 0;
    }
    return count;
}

static bool same_type(DLDataType a, DLDataType b)
{
    return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

bool oc_flatten(const oc_context *context, int count, const DLTensor *const tensors[],
                oc_view *const views[])
{
    const oc_dtype *dtype = tensors[0] ? oc_dtype_from_dlpack(tensors[0]->dtype) : NULL;
    if (!dtype || dtype->id >= OC_DTYPE_COUNT)
        return false;
    for (int i = 0; i < count; i++) {
        const DLTensor *tensor = tensors[i];
        if (!tensor || !tensor->data || !oc_is_own_device(context, tensor->device) ||
            !same_type(tensor->dtype, tensors[0]->dtype))
            return false;
        int64_t length = flat_count(tensor, tensors[0]), bytes = length * dtype->width;
        intptr_t first, end;
        if (length < 2 ||
            __builtin_add_overflow((intptr_t)tensor->data, tensor->byte_offset, &first) ||
            __builtin_add_overflow(first, bytes, &end) || first < 0 ||
            (first & (dtype->width - 1)) != 0)
            return false;

        oc_view *view = views[i];
        view->data = (char *)tensor->data + tensor->byte_offset;
        view->dtype = dtype;
        view->count = length;
        view->rank = 1;
        view->axes[0] = (struct oc_axis){length, dtype->width};
        intptr_t distance = first - (intptr_t)views[0]->data;
        if (distance != 0 && distance > -bytes && distance < bytes)
            return false;
    }
    return true;
}
