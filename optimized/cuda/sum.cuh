/* Sums in a fixed order, with no atomics.
 *
 * `Terms` is like an operation with fetch(), but its terms() returns a pack. It names the operand
 * that receives the `totals`.
 */
#ifndef OC_CUDA_SUM_CUH
#define OC_CUDA_SUM_CUH

#include "optimized/cuda/floats.cuh"

namespace oc_cuda::detail
{

/* Adds the values of `count` threads that are `spacing` apart; this one is number `member` of them.
 * The whole block must call it. Member 0 gets the total. */
template <class Real> __device__ Real add_across(Real value, int member, int count, int spacing)
{
    constexpr int fan_in = 16;
    static_assert(fan_in * fan_in >= OC_CUDA_BLOCK_THREADS, "two rounds must cover a block");
    __shared__ Real values[OC_CUDA_BLOCK_THREADS];
    for (int gap = 1; gap < count; gap *= fan_in) {
        bool adds = member % (gap * fan_in) == 0;
        if (!adds && member % gap == 0)
            values[threadIdx.x] = value;
        __syncthreads();
        for (int other = gap; adds && other < count && other < gap * fan_in; other += gap)
            value += values[threadIdx.x + other * spacing];
    }
    return value;
}

template <class Format, class Terms>
__device__ __forceinline__ void write_total(const oc_cuda_loop &loop, const oc_cuda_sum &sum,
                                            int64_t total, typename Format::real value)
{
    constexpr int width = lanes<typename Format::bits>;
    site<typename Format::bits, Terms::operands> at(loop);
    int lane = sum.along_rows ? 0 : int(total % width);
    if (sum.along_rows)
        at.move_across(sum.split, loop.rank, total);
    else
        at.go_to(sum.split, total / width);
    if (sum.along_rows || at.has(lane))
        at.element(Terms::totals, at.offsets[Terms::totals] + lane * at.stride(Terms::totals)) =
            Format::narrow(value);
}

constexpr int steps_in_flight = 2;

/* Adds a thread's next `Count` steps, or as many as there are. All their loads start first. */
template <int Count, bool Regular, class Format, class Terms>
__device__ __forceinline__ void
add_steps(const oc_cuda_loop &loop, const oc_cuda_sum &sum, const Terms &source, int64_t kept,
          int64_t step, typename Format::real (&sums)[lanes<typename Format::bits>])
{
    using bits = typename Format::bits;
    site<bits, Terms::operands> at(loop);
    if (Regular) {
        at.template find<true>(sum.along_rows ? kept * sum.summed_steps + step
                                              : step * sum.kept_steps + kept);
    } else { /* In two parts, which needs fewer registers. */
        at.move_across(sum.split, loop.rank, sum.along_rows ? kept : step);
        at.go_to(sum.split, sum.along_rows ? step : kept);
    }
    source.fetch(at);
    if constexpr (Count > 1)
        if (step + sum.threads_per_total < sum.summed_steps)
            add_steps<Count - 1, Regular, Format>(loop, sum, source, kept,
                                                  step + sum.threads_per_total, sums);
    pack terms = source.terms(at);
    OC_CUDA_UNROLL
    for (int lane = 0; lane < lanes<bits>; lane++)
        sums[lane] += at.has(lane) ? Format::widen(get<bits>(terms, lane)) : 0;
}

/* Leaves parts[part][total], or where each total has one part, the totals themselves. */
template <class Format, class Terms, bool Regular>
__global__ void __launch_bounds__(OC_CUDA_BLOCK_THREADS, OC_CUDA_RESIDENT_SUM_BLOCKS)
    sum_parts(const __grid_constant__ oc_cuda_loop loop, const __grid_constant__ oc_cuda_sum sum,
              const Terms source, typename Format::real *parts, const int64_t *guard)
{
    if (is_stopped(guard))
        return;
    using bits = typename Format::bits;
    using real = typename Format::real;
    /* Neighbouring threads take neighbouring packs. */
    int64_t neighbours = sum.along_rows ? sum.threads_per_total : sum.kept_steps;
    int64_t near = thread_number() % neighbours, far = thread_number() / neighbours;
    int64_t kept = sum.along_rows ? far : near, turn = sum.along_rows ? near : far;
    bool active = kept < sum.kept_steps && turn < sum.threads_per_total;

    real sums[lanes<bits>] = {};
    for (int64_t step = turn; active && step < sum.summed_steps;
         step += steps_in_flight * sum.threads_per_total)
        add_steps<steps_in_flight, Regular, Format>(loop, sum, source, kept, step, sums);

    int member = int(turn) & (sum.threads_per_part - 1), count = lanes<bits>;
    if (sum.along_rows) {
        OC_CUDA_UNROLL
        for (int lane = 1; lane < lanes<bits>; lane++)
            sums[0] += sums[lane];
        sums[0] = add_across(sums[0], member, sum.threads_per_part, 1);
        count = 1;
    }
    OC_CUDA_UNROLL
    for (int lane = 0; lane < lanes<bits>; lane++) {
        if (!active || member != 0 || lane >= count)
            continue;
        if (parts)
            parts[int(turn) / sum.threads_per_part * sum.totals + kept * count + lane] = sums[lane];
        else
            write_total<Format, Terms>(loop, sum, kept * count + lane, sums[lane]);
    }
}

template <class Format, class Terms>
__global__ void __launch_bounds__(OC_CUDA_BLOCK_THREADS)
    finish_sums(const __grid_constant__ oc_cuda_loop loop, const __grid_constant__ oc_cuda_sum sum,
                typename Format::real *parts, const int64_t *guard)
{
    if (is_stopped(guard))
        return;
    int per_block = OC_CUDA_BLOCK_THREADS / sum.finishers, member = threadIdx.x / per_block;
    int64_t total = int64_t{blockIdx.x} * per_block + threadIdx.x % per_block;
    typename Format::real value = 0;
    for (int64_t part = member; total < sum.totals && part < sum.parts; part += sum.finishers)
        value += parts[part * sum.totals + total];
    value = add_across(value, member, sum.finishers, per_block);
    if (member == 0 && total < sum.totals)
        write_total<Format, Terms>(loop, sum, total, value);
}

/* In two parts, so that a call can allocate all it needs before it writes. A total is written only
 * after all its terms have been read. */
struct summation {
    oc_cuda_loop loop;
    oc_cuda_sum sum;
    void *memory = nullptr;

    oc_status prepare(oc_context *context, oc_cuda_scratch *scratch, oc_cuda_operands operands,
                      int totals)
    {
        oc_cuda_plan_sum(&loop, &sum, operands, totals, oc_cuda_state_of(context)->multiprocessors,
                         oc_cuda_is_always_wide(context));
        size_t size = operands.views[0]->dtype->width == 8 ? sizeof(double) : sizeof(float);
        return sum.parts > 1
                   ? oc_cuda_reserve(context, scratch, sum.parts * sum.totals, size, false, &memory)
                   : OC_OK;
    }

    template <class Format, class Terms>
    oc_status run(oc_context *context, Format, const Terms &source) const
    {
        auto *parts = static_cast<typename Format::real *>(memory);
        const int64_t *guard = oc_cuda_state_of(context)->guard;
        cudaError_t error =
            launch(is_regular<typename Format::bits>(loop) ? sum_parts<Format, Terms, true>
                                                           : sum_parts<Format, Terms, false>,
                   grid_for(sum.kept_steps * sum.threads_per_total), context->stream, loop, sum,
                   source, parts, guard);
        if (error == cudaSuccess && parts)
            error = launch(finish_sums<Format, Terms>, grid_for(sum.totals * sum.finishers),
                           context->stream, loop, sum, parts, guard);
        return oc_cuda_status(context, error, "launch a sum");
    }
};

} // namespace oc_cuda::detail

#endif
