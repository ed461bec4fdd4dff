/* Checks an index on the device. A launch costs more than a short index, which so gets only one. */
#include "optimized/cuda/indexed.cuh"

#include <stdio.h>

using namespace oc_cuda::detail;

namespace
{

constexpr int most_threads = 1024, most_turns = 4;

/* The operands are the index, and a counter of its row-major positions. */
template <class Bits> struct check_bounds {
    using bits = Bits;
    static constexpr int operands = 2;
    int64_t length;
    unsigned long long *guard; /* 0, or the complement of the first bad position. */
    uint32_t *marks;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack indices = at.load(0);
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            int64_t given = std::make_signed_t<Bits>(get<Bits>(indices, lane));
            uint64_t position = given < 0 ? given + length : given;
            if (!at.has(lane))
                continue;
            if (position >= uint64_t(length))
                atomicMax(guard, ~static_cast<unsigned long long>(at.offset(1, lane)));
            else if (marks)
                atomicOr(&marks[position / 32], 1U << position % 32);
        }
    }
};

/* The element at a row-major position. The loop's axes are in no fixed order, but the counter's
 * strides tell them apart. */
template <class Bits> __device__ int64_t element_at(const oc_cuda_loop &loop, int64_t position)
{
    int64_t offset = loop.origins[0];
    for (int axis = 0; axis < loop.rank; axis++) {
        const oc_cuda_axis &it = loop.axes[axis];
        int64_t length = axis == 0 ? loop.row_length : it.steps, stride = it.strides[1];
        int64_t coordinate = length > 1 ? position / (stride < 0 ? -stride : stride) % length : 0;
        offset += (stride < 0 ? length - 1 - coordinate : coordinate) * it.strides[0];
    }
    return *reinterpret_cast<const std::make_signed_t<Bits> *>(loop.data[0] + offset);
}

/* One block, which describes the first bad index in `bad` unless that is taken. If it gets the
 * number of `words` that the guard and the marks have, it first clears them and runs the check. */
template <class Bits>
__global__ void __launch_bounds__(most_threads)
    report_bounds(const __grid_constant__ oc_cuda_loop loop, const check_bounds<Bits> check,
                  int64_t words, oc_cuda_bad_index about, oc_cuda_bad_index *bad)
{
    if (words > 0) {
        for (int64_t word = threadIdx.x; word < words; word += blockDim.x)
            check.guard[word] = 0;
        __syncthreads();
        for (int64_t step = threadIdx.x; step < loop.steps; step += blockDim.x) {
            site<Bits, 2> at(loop);
            at.go_to(loop.rank, step);
            check(at);
        }
        __syncthreads();
    }
    if (threadIdx.x != 0 || *check.guard == 0 || bad->position >= 0)
        return;
    about.position = int64_t(~*check.guard);
    about.value = element_at<Bits>(loop, about.position);
    *bad = about;
}

template <class Bits>
oc_status check_index(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch,
                      const uint32_t **marks)
{
    oc_cuda_state *state = oc_cuda_state_of(context);
    const oc_view *index = oc_call_given_index(call);
    int64_t length = oc_call_axis_length(call), words = marks ? length / 64 + 2 : 1;
    oc_cuda_loop loop;
    loop.steps = 0;
    if (index->count > 0) {
        oc_view counter;
        oc_view_assign(&counter, index);
        counter.data = nullptr;
        int64_t stride = 1;
        for (int axis = index->rank - 1; axis >= 0; stride *= index->axes[axis--].length)
            counter.axes[axis].stride = stride;
        oc_cuda_plan_map(&loop, {{index, &counter}, 0, true}, oc_cuda_is_always_wide(context));
    }
    int64_t work = loop.steps > words ? loop.steps : words;
    bool is_short = loop.steps > 0 && work <= most_threads * most_turns;

    void *memory;
    OC_TRY(oc_cuda_reserve(context, scratch, words, sizeof(uint64_t), !is_short, &memory));
    auto *guard = static_cast<unsigned long long *>(memory);
    check_bounds<Bits> check = {length, guard,
                                marks ? reinterpret_cast<uint32_t *>(guard + 1) : nullptr};
    if (marks)
        *marks = check.marks;
    if (loop.steps == 0)
        return OC_OK;

    oc_cuda_bad_index about = {0, 0, length, index->rank, call->axis, {}};
    snprintf(about.operation, sizeof about.operation, "%s", context->operation);
    int threads = !is_short ? 1 : work < most_threads ? int(work) : most_threads;
    cudaError_t error = is_short ? cudaSuccess : launch_rows(loop, context->stream, check, nullptr);
    if (error == cudaSuccess)
        error = launch(report_bounds<Bits>, {1, threads}, context->stream, loop, check,
                       is_short ? words : 0, about, state->bad);
    if (error == cudaSuccess && !state->defers_checks)
        error = cudaEventRecord(state->checked, static_cast<cudaStream_t>(context->stream));
    state->guard = static_cast<const int64_t *>(memory);
    return oc_cuda_status(context, error, "check the index");
}

} // namespace

oc_status oc_cuda_check_index(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch,
                              const uint32_t **marks)
{
    if (oc_call_given_index(call)->count == 0 && !marks)
        return OC_OK;
    bool is_narrow = oc_call_given_index(call)->dtype->width == 4;
    return (is_narrow ? check_index<uint32_t> : check_index<uint64_t>)(context, call, scratch,
                                                                       marks);
}
