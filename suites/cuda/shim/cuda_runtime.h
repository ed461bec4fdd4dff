/* The part of CUDA C++ that the kernels use, for g++. */
#ifndef SHIM_CUDA_RUNTIME_H
#define SHIM_CUDA_RUNTIME_H

#include "cuda_runtime_api.h"

#include <stdint.h>
#include <string.h>
#include <utility>

#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __shared__ static /* Blocks run one after another. */

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned first = 1, unsigned second = 1, unsigned third = 1)
        : x(first), y(second), z(third)
    {
    }
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

extern dim3 threadIdx, blockIdx, blockDim;

void __syncthreads();

inline unsigned __umulhi(unsigned a, unsigned b)
{
    return unsigned(uint64_t{a} * b >> 32);
}

inline int __clz(unsigned a)
{
    return a ? __builtin_clz(a) : 32;
}

template <class T> void __stwb(T *address, T value)
{
    *address = value;
}

template <class T> void __stcs(T *address, T value)
{
    *address = value;
}

/* Threads take turns, so these need no lock. There are none for floats. */
inline unsigned atomicExch(unsigned *address, unsigned value)
{
    return std::exchange(*address, value);
}

inline unsigned atomicOr(unsigned *address, unsigned value)
{
    return std::exchange(*address, *address | value);
}

template <class T> T atomicMax(T *address, T value)
{
    return std::exchange(*address, *address > value ? *address : value);
}

inline unsigned long long atomicMin(unsigned long long *address, unsigned long long value)
{
    return std::exchange(*address, *address < value ? *address : value);
}

namespace shim
{

/* Aborts if a word of a kernel's parameter is the address of host memory. */
void reject_host_pointers(const void *parameter, size_t bytes);

cudaError_t run_grid(dim3 grid, dim3 block, cudaStream_t stream, void (*thread)(void *),
                     void *closure);

template <class Parameter> void check_parameter(Parameter copy)
{
    __builtin_clear_padding(&copy);
    reject_host_pointers(&copy, sizeof copy);
}

template <class... Parameters, size_t... Positions>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                   cudaStream_t stream, std::index_sequence<Positions...>)
{
    static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel's parameters hold 4 KiB");
    (check_parameter(*static_cast<Parameters *>(arguments[Positions])), ...);
    auto thread = [&] { kernel(*static_cast<Parameters *>(arguments[Positions])...); };
    return run_grid(
        grid, block, stream, [](void *closure) { (*static_cast<decltype(thread) *>(closure))(); },
        &thread);
}

} // namespace shim

/* There is no dynamic shared memory. */
template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    return shared_bytes ? cudaErrorInvalidValue
                        : shim::launch(kernel, grid, block, arguments, stream,
                                       std::index_sequence_for<Parameters...>{});
}

#endif
