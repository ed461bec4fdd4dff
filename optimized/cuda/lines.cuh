/* Runs an indexed operation with a block for each line along the axis. The line's table is then in
 * shared memory, where a random access costs several times less than in the caches.
 *
 * An operation's call operator takes the line, and shared memory for `line_entries` entries.
 */
#ifndef OC_CUDA_LINES_CUH
#define OC_CUDA_LINES_CUH

#include "optimized/cuda/indexed.cuh"

namespace oc_cuda::detail
{

constexpr int line_entries = 12288; /* The 48 KiB that every GPU gives a block. */
constexpr int line_threads = 512, shortest_line = 2 * line_threads;

/* The last operand is the index. */
struct line {
    char *data[OC_CUDA_OPERANDS];
    int64_t strides[OC_CUDA_OPERANDS];
    int length, places; /* Of x, and of the index. */
    int index_width;

    template <class T> __device__ __forceinline__ T &at(int operand, int element) const
    {
        return *reinterpret_cast<T *>(data[operand] + element * strides[operand]);
    }

    __device__ __forceinline__ int position(int place) const
    {
        constexpr int index = OC_CUDA_OPERANDS - 1;
        int given = index_width == 4 ? at<int32_t>(index, place) : int(at<int64_t>(index, place));
        return given < 0 ? given + length : given;
    }
};

/* The block calls use(i, load(i)) for each i below `count`, and then waits for all its threads. A
 * thread starts several loads before it uses any. */
template <class Load, class Use>
__device__ __forceinline__ void share_out(int count, Load load, Use use)
{
    constexpr int in_flight = 4;
    for (int first = threadIdx.x; first < count; first += in_flight * line_threads) {
        decltype(load(0)) loaded[in_flight] = {};
        OC_CUDA_UNROLL
        for (int turn = 0; turn < in_flight; turn++)
            if (int i = first + turn * line_threads; i < count)
                loaded[turn] = load(i);
        OC_CUDA_UNROLL
        for (int turn = 0; turn < in_flight; turn++)
            if (int i = first + turn * line_threads; i < count)
                use(i, loaded[turn]);
    }
    __syncthreads();
}

/* The operation finds the first `length` entries cleared. */
template <class Operation>
__global__ void __launch_bounds__(line_threads)
    run_lines(const __grid_constant__ oc_cuda_loop loop, line own, const Operation operation,
              const int64_t *guard)
{
    __shared__ uint32_t entries[line_entries];
    if (is_stopped(guard))
        return;
    site<uint8_t, OC_CUDA_OPERANDS> at(loop);
    at.move_across(0, loop.rank, blockIdx.x);
    OC_CUDA_UNROLL
    for (int i = 0; i < OC_CUDA_OPERANDS; i++)
        own.data[i] += at.offsets[i];
    for (int i = threadIdx.x; i < own.length; i += line_threads)
        entries[i] = 0;
    __syncthreads();
    operation(own, entries);
}

/* Whether `out`, which is like x, has lines that are worth a block, for that many entries each. */
inline bool has_lines(const oc_call *call, const oc_view *out, int64_t entries)
{
    return runs_along(out, call->axis) && oc_call_axis_length(call) >= shortest_line &&
           entries <= line_entries && call->index.axes[call->axis].length <= line_entries;
}

template <class Operation>
oc_status map_lines(oc_context *context, const oc_call *call, const oc_view *out, const oc_view *a,
                    const oc_view *b, const Operation &operation)
{
    /* With one element in a pack, every axis of the loop is counted in elements. */
    oc_dtype whole_pack = {};
    whole_pack.width = OC_CUDA_PACK_BYTES;
    line first = {{},
                  {},
                  int(oc_call_axis_length(call)),
                  int(call->index.axes[call->axis].length),
                  call->index.dtype->width};
    oc_cuda_operands operands = {{out, a, b, &call->index}, 0, true};
    oc_view starts[OC_CUDA_OPERANDS];
    for (int i = 0; i < OC_CUDA_OPERANDS; i++) {
        oc_view_assign(&starts[i], operands.views[i]);
        first.data[i] = starts[i].data;
        first.strides[i] = starts[i].axes[call->axis].stride;
        starts[i].axes[call->axis].length = 1;
        starts[i].dtype = &whole_pack;
        operands.views[i] = &starts[i];
    }
    return with_loop(context, operands, [&](auto &loop, void *stream, const int64_t *guard) {
        return launch(run_lines<Operation>, {loop.steps, line_threads}, stream, loop, first,
                      operation, guard);
    });
}

} // namespace oc_cuda::detail

#endif
