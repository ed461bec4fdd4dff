/* The two kernels that run an elementwise operation over a loop. Not for direct use.
 *
 * An operation has a type `bits`, a count `operands`, and a call operator that takes a site.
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

/* A thread for each pack. */
template <class Operation>
__global__ void __launch_bounds__(OC_CUDA_BLOCK_THREADS)
    map_rows(const __grid_constant__ oc_cuda_loop loop, const Operation operation)
{
    if (thread_number() >= loop.steps)
        return;
    site<typename Operation::bits, Operation::operands> at(loop);
    at.go_to(loop.rank, thread_number());
    if (at.first < at.end)
        operation(at);
}

/* A block for each tile. Its warps read transposed inputs down the columns, into shared memory. */
template <class Operation>
__global__ void __launch_bounds__(OC_CUDA_BLOCK_THREADS)
    map_tiles(const __grid_constant__ oc_cuda_loop loop, const Operation operation)
{
    using bits = typename Operation::bits;
    constexpr int columns = OC_CUDA_TILE_PACKS * lanes<bits>;
    /* The padding spreads a row over the banks. */
    __shared__ bits tiles[Operation::operands - 1][columns][OC_CUDA_TILE_ROWS + 1];

    int64_t step = blockIdx.x;
    int64_t across = take_coordinate(loop, 0, loop.rank, step);
    int64_t top = take_coordinate(loop, 1, loop.rank, step) * OC_CUDA_TILE_ROWS;
    site<bits, Operation::operands> at(loop);
    at.move_across(2, loop.rank, step);
    at.move(1, top);

    int row = threadIdx.x % OC_CUDA_TILE_ROWS;
    OC_CUDA_UNROLL
    for (int i = 1; i < Operation::operands; i++) {
        if (!(loop.transposed >> i & 1) || top + row >= loop.column_length)
            continue;
        OC_CUDA_UNROLL
        for (int turn = 0; turn < lanes<bits>; turn++) {
            int column = turn * OC_CUDA_TILE_PACKS + threadIdx.x / OC_CUDA_TILE_ROWS;
            int64_t along = across * columns + column;
            along = along < loop.row_length ? along : loop.row_length - 1;
            tiles[i - 1][column][row] =
                at.element(i, at.offsets[i] + row * loop.axes[1].strides[i] + along * at.stride(i));
        }
    }
    __syncthreads();

    row = threadIdx.x / OC_CUDA_TILE_PACKS;
    int pack_in_tile = threadIdx.x % OC_CUDA_TILE_PACKS;
    at.move(1, row);
    at.enter_row(across * OC_CUDA_TILE_PACKS + pack_in_tile);
    if (top + row >= loop.column_length || at.end <= 0)
        return;
    at.preloaded = loop.transposed;
    OC_CUDA_UNROLL
    for (int i = 1; i < Operation::operands; i++) {
        if (!(loop.transposed >> i & 1))
            continue;
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<bits>; lane++)
            put(at.packs[i], lane, tiles[i - 1][pack_in_tile * lanes<bits> + lane][row]);
    }
    operation(at);
}

constexpr int64_t blocks_for(int64_t threads)
{
    return (threads + OC_CUDA_BLOCK_THREADS - 1) / OC_CUDA_BLOCK_THREADS;
}

/* Every launch goes through here. Unlike <<< >>>, it returns its own status, and is plain C++. */
template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), int64_t blocks, void *stream,
                   const Parameters &...arguments)
{
    if (blocks > INT32_MAX)
        return cudaErrorInvalidConfiguration;
    void *pointers[] = {const_cast<Parameters *>(&arguments)...};
    return cudaLaunchKernel(kernel, dim3(unsigned(blocks)), dim3(OC_CUDA_BLOCK_THREADS), pointers,
                            0, static_cast<cudaStream_t>(stream));
}

template <class Operation>
cudaError_t launch_map(const oc_cuda_loop &loop, void *stream, const Operation &operation)
{
    return loop.transposed
               ? launch(map_tiles<Operation>, loop.steps, stream, loop, operation)
               : launch(map_rows<Operation>, blocks_for(loop.steps), stream, loop, operation);
}

} // namespace oc_cuda::detail

#endif
