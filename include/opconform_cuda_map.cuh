/* The two kernels that run an elementwise operation over any loop. Not for direct use.
 *
 * An operation has a type `bits`, a count `operands`, and a call operator that takes a site. One
 * with several inputs also has fetch(), which starts their loads into the site's packs.
 */
#ifndef OPCONFORM_CUDA_MAP_CUH
#define OPCONFORM_CUDA_MAP_CUH

#include "opconform_cuda_site.cuh"

namespace oc_cuda::detail
{

__device__ __forceinline__ int64_t thread_number()
{
    return int64_t{blockIdx.x} * OC_CUDA_BLOCK_THREADS + threadIdx.x;
}

/* Whether a check has found a bad index, so that nothing may be read by it or written. */
__device__ __forceinline__ bool is_stopped(const int64_t *guard)
{
    return guard && *guard != 0;
}

template <class Operation, class = void> constexpr bool fetches = false;
template <class Operation>
constexpr bool fetches<Operation, std::void_t<decltype(&Operation::fetch)>> = true;

/* A thread for each pack. */
template <class Operation, bool Regular>
__global__ void __launch_bounds__(OC_CUDA_BLOCK_THREADS)
    map_rows(const __grid_constant__ oc_cuda_loop loop, const Operation operation,
             const int64_t *guard)
{
    if (thread_number() >= loop.steps || is_stopped(guard))
        return;
    site<typename Operation::bits, Operation::operands> at(loop);
    at.template find<Regular>(thread_number());
    if (at.first >= at.end)
        return;
    if constexpr (fetches<Operation>)
        operation.fetch(at);
    operation(at);
}

/* A pack that runs down a column, from a row that has `left` rows below it, itself included. */
template <class Bits, int Operands>
__device__ __forceinline__ pack load_down(const site<Bits, Operands> &at, int operand,
                                          int64_t offset, int64_t left)
{
    int64_t stride = at.loop.axes[1].strides[operand];
    const char *first = at.loop.data[operand] + offset;
    if (left >= lanes<Bits> && stride == sizeof(Bits) && uintptr_t(first) % OC_CUDA_PACK_BYTES == 0)
        return load_vector(first);
    pack result = {};
    OC_CUDA_UNROLL
    for (int lane = 0; lane < lanes<Bits>; lane++)
        if (lane < left)
            put(result, lane, at.element(operand, offset + lane * stride));
    return result;
}

/* A block for each tile. Transposed inputs are read down the columns, and turned in shared memory.
 * All loads start before the barrier. */
template <class Operation>
__global__ void __launch_bounds__(OC_CUDA_BLOCK_THREADS)
    map_tiles(const __grid_constant__ oc_cuda_loop loop, const Operation operation,
              const int64_t *guard)
{
    using bits = typename Operation::bits;
    constexpr int columns = OC_CUDA_TILE_PACKS * lanes<bits>;
    constexpr int packs_in_column = OC_CUDA_TILE_ROWS / lanes<bits>;
    /* The padding spreads a row over the banks. */
    __shared__ bits tiles[Operation::operands - 1][columns][OC_CUDA_TILE_ROWS + 1];
    if (is_stopped(guard))
        return;

    int64_t step = blockIdx.x;
    int64_t across = take_coordinate(loop, 0, loop.rank, step);
    int64_t top = take_coordinate(loop, 1, loop.rank, step) * OC_CUDA_TILE_ROWS;
    site<bits, Operation::operands> at(loop);
    at.move_across(2, loop.rank, step);
    at.move(1, top);
    at.preloaded = loop.transposed;

    int column = threadIdx.x / packs_in_column, down = threadIdx.x % packs_in_column * lanes<bits>;
    int64_t along = across * columns + column;
    along = along < loop.row_length ? along : loop.row_length - 1;
    OC_CUDA_UNROLL
    for (int i = 1; i < Operation::operands; i++)
        if (loop.transposed >> i & 1)
            at.packs[i] = load_down(
                at, i, at.offsets[i] + down * loop.axes[1].strides[i] + along * at.stride(i),
                loop.column_length - top - down);

    int row = threadIdx.x / OC_CUDA_TILE_PACKS, pack_in_tile = threadIdx.x % OC_CUDA_TILE_PACKS;
    at.move(1, row);
    at.enter_row(across * OC_CUDA_TILE_PACKS + pack_in_tile);
    bool has_work = top + row < loop.column_length && at.end > 0;
    if constexpr (fetches<Operation>)
        if (has_work)
            operation.fetch(at);

    OC_CUDA_UNROLL
    for (int i = 1; i < Operation::operands; i++) {
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<bits>; lane++)
            if (loop.transposed >> i & 1)
                tiles[i - 1][column][down + lane] = get<bits>(at.packs[i], lane);
    }
    __syncthreads();
    if (!has_work)
        return;
    OC_CUDA_UNROLL
    for (int i = 1; i < Operation::operands; i++) {
        if (!(loop.transposed >> i & 1))
            continue;
        at.packs[i] = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<bits>; lane++)
            put(at.packs[i], lane, tiles[i - 1][pack_in_tile * lanes<bits> + lane][row]);
    }
    operation(at);
}

struct grid {
    int64_t blocks;
    int threads = OC_CUDA_BLOCK_THREADS; /* In each. */
};

constexpr grid grid_for(int64_t threads)
{
    return {(threads + OC_CUDA_BLOCK_THREADS - 1) / OC_CUDA_BLOCK_THREADS};
}

/* Every launch goes through here. Unlike <<< >>>, it returns its own status, and is plain C++. */
template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), grid size, void *stream,
                   const Parameters &...arguments)
{
    if (size.blocks > INT32_MAX)
        return cudaErrorInvalidConfiguration;
    void *pointers[] = {const_cast<Parameters *>(&arguments)...};
    return cudaLaunchKernel(kernel, dim3(unsigned(size.blocks)), dim3(unsigned(size.threads)),
                            pointers, 0, static_cast<cudaStream_t>(stream));
}

template <class Operation>
cudaError_t launch_rows(const oc_cuda_loop &loop, void *stream, const Operation &operation,
                        const int64_t *guard)
{
    if (loop.steps == 0)
        return cudaSuccess;
    return launch(is_regular<typename Operation::bits>(loop) ? map_rows<Operation, true>
                                                             : map_rows<Operation, false>,
                  grid_for(loop.steps), stream, loop, operation, guard);
}

template <class Operation>
cudaError_t launch_map(const oc_cuda_loop &loop, void *stream, const Operation &operation,
                       const int64_t *guard)
{
    return loop.transposed
               ? launch(map_tiles<Operation>, {loop.steps}, stream, loop, operation, guard)
               : launch_rows(loop, stream, operation, guard);
}

} // namespace oc_cuda::detail

#endif
