#include "optimized/cuda/selection.h"

#include <stdlib.h>
#include <string.h>

oc_status oc_cuda_upload_bitmap(oc_context *context, const oc_view *x,
                                const oc_selection *selection, void **bitmap)
{
    int64_t count = x->axes[selection->axis].length / 32 + 1;
    uint32_t *words = oc_host_allocate(context, count, sizeof *words);
    *bitmap = NULL;
    if (!words)
        return OC_ERROR_MEMORY;
    memset(words, 0, (size_t)count * sizeof *words);
    for (int64_t i = 0; i < selection->count; i++)
        words[selection->positions[i] / 32] |= UINT32_C(1) << selection->positions[i] % 32;
    oc_status status = oc_cuda_upload(context, words, (size_t)count * sizeof *words, bitmap);
    free(words);
    return status;
}

oc_view oc_cuda_counter(const oc_view *x, int axis)
{
    oc_view counter = {.dtype = x->dtype, .count = x->count, .rank = x->rank};
    for (int each = 0; each < x->rank; each++)
        counter.axes[each] = (struct oc_axis){x->axes[each].length, each == axis};
    return counter;
}
