/* What the kernels that read an index share. */
#ifndef OC_CUDA_INDEXED_CUH
#define OC_CUDA_INDEXED_CUH

#include "optimized/cuda/map.cuh"

#include <stdlib.h>

namespace oc_cuda::detail
{

/* The indexed axis of one view. */
struct indexed_axis {
    int64_t length, stride;
    int index_width;

    template <class Site>
    __device__ __forceinline__ int64_t given(const Site &at, int operand, int lane) const
    {
        const char *index = at.loop.data[operand] + at.offset(operand, lane);
        return index_width == 4 ? *reinterpret_cast<const int32_t *>(index)
                                : *reinterpret_cast<const int64_t *>(index);
    }

    template <class Site>
    __device__ __forceinline__ int64_t position(const Site &at, int operand, int lane) const
    {
        int64_t index = given(at, operand, lane);
        return index < 0 ? index + length : index;
    }
};

inline indexed_axis axis_of(const oc_call *call, const oc_view *view)
{
    return {oc_call_axis_length(call), view->axes[call->axis].stride,
            oc_call_given_index(call)->dtype->width};
}

/* Whether no other axis has a shorter stride. */
inline bool runs_along(const oc_view *view, int axis)
{
    for (int other = 0; other < view->rank; other++)
        if (view->axes[other].length > 1 &&
            llabs(view->axes[other].stride) < llabs(view->axes[axis].stride))
            return false;
    return true;
}

/* Runs an operation that moves some of its operands by the call's index. If each element of a row
 * may go to another row, it takes a band of columns at a time, which then stays in the cache. */
template <class Operation>
oc_status map_indexed(oc_context *context, const oc_call *call, oc_cuda_operands operands,
                      const Operation &operation)
{
    operands.shifted = true;
    bool jumps = oc_call_given_index(call)->rank > 1 &&
                 !runs_along(operands.views[operands.leader], call->axis);
    return with_loop(context, operands, [&](auto &loop, void *stream, const int64_t *guard) {
        oc_cuda_loop bands;
        cudaError_t error = cudaSuccess;
        if (jumps && oc_cuda_take_bands(&loop, &bands, lanes<typename Operation::bits>))
            error = launch_rows(bands, stream, operation, guard);
        return error != cudaSuccess ? error : launch_rows(loop, stream, operation, guard);
    });
}

/* Counts the lines along an axis, and the places in each, in one number: line << shift | place. */
struct line_counter {
    int shift;

    explicit line_counter(int64_t length) : shift(64 - __builtin_clzll(uint64_t(length) | 1))
    {
    }

    /* A view like `shape`, without data, whose offsets are those numbers. Where `lines` has stride
     * 0, all are one line. Sets `count` to the number of lines. */
    oc_view view(const oc_view *shape, int axis, const oc_view *lines, int64_t *count) const
    {
        oc_view counter = *shape;
        counter.data = nullptr;
        *count = 1;
        for (int each = shape->rank - 1; each >= 0; each--) {
            bool counts = each != axis && lines->axes[each].stride != 0;
            counter.axes[each].stride = each == axis ? 1 : counts ? *count << shift : 0;
            *count *= counts ? shape->axes[each].length : 1;
        }
        return counter;
    }

    __device__ int64_t line(int64_t number) const
    {
        return number >> shift;
    }

    __device__ int64_t place(int64_t number) const
    {
        return number - (number >> shift << shift);
    }
};

/* Tables hold a place in the index, plus 1, in 32 bits. */
inline oc_status check_index_length(oc_context *context, const oc_call *call)
{
    if (call->index.axes[call->axis].length < UINT32_MAX)
        return OC_OK;
    return OC_FAIL(
        context, OC_ERROR_UNSUPPORTED,
        "index has 2^32 - 1 or more elements along the axis, which is too many for CUDA");
}

/* An entry for each place of each line. Neighbours in the tensor are neighbours here. */
struct table {
    uint32_t *entries;
    int64_t line_stride, place_stride;

    oc_status reserve(oc_context *context, oc_cuda_scratch *scratch, int64_t lines, int64_t places,
                      bool along_lines, bool zeroed)
    {
        void *memory = nullptr;
        OC_TRY(oc_cuda_reserve(context, scratch, lines * places, sizeof *entries, zeroed, &memory));
        *this = {static_cast<uint32_t *>(memory), along_lines ? places : 1,
                 along_lines ? 1 : lines};
        return OC_OK;
    }

    __device__ __forceinline__ uint32_t &operator()(int64_t line, int64_t place) const
    {
        return entries[line * line_stride + place * place_stride];
    }
};

} // namespace oc_cuda::detail

#endif
