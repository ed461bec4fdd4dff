/* Runs an elementwise operation on views. */
#ifndef OC_CUDA_MAP_CUH
#define OC_CUDA_MAP_CUH

#include "core/bits.h"
#include "opconform_cuda_dense.cuh"
#include "optimized/cuda/backend.h"
#include "optimized/cuda/plan.h"

namespace oc_cuda::detail
{

template <class Bits> constexpr Bits sign_bit = Bits{1} << (8 * sizeof(Bits) - 1);

/* Calls `body` with a zero of the unsigned type of that many bytes. */
template <class Body> oc_status with_bits(int width, Body body)
{
    switch (width) {
    case 1:
        return body(uint8_t{});
    case 2:
        return body(uint16_t{});
    case 4:
        return body(uint32_t{});
    default:
        return body(uint64_t{});
    }
}

/* As site::load(), of elements that are narrower than the site's. They fill the pack's start. */
template <class Narrow, class Bits, int Operands>
__device__ __forceinline__ pack load_narrow(const site<Bits, Operands> &at, int operand)
{
    if constexpr (sizeof(Narrow) >= sizeof(Bits)) {
        return at.load(operand);
    } else {
        constexpr int bytes = lanes<Bits> * sizeof(Narrow);
        const char *data = at.loop.data[operand];
        if (at.end - at.first == lanes<Bits> && at.stride(operand) == sizeof(Narrow) &&
            at.misalignment(operand) % bytes == 0)
            return load_dense<bytes>(data + at.offsets[operand], 0);
        pack result = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(result, lane, *reinterpret_cast<const Narrow *>(data + at.offset(operand, lane)));
        return result;
    }
}

/* As site::store(), of such a pack. */
template <class Narrow, class Bits, int Operands>
__device__ __forceinline__ void store_narrow(const site<Bits, Operands> &at, const pack &p)
{
    if constexpr (sizeof(Narrow) >= sizeof(Bits)) {
        at.store(p);
    } else {
        constexpr int bytes = lanes<Bits> * sizeof(Narrow);
        char *data = at.loop.data[0];
        if (at.end - at.first == lanes<Bits> && at.stride(0) == sizeof(Narrow) &&
            at.misalignment(0) % bytes == 0)
            return store_dense<bytes, store_kind::plain>(data + at.offsets[0], 0, p);
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            if (at.has(lane))
                *reinterpret_cast<Narrow *>(data + at.offset(0, lane)) = get<Narrow>(p, lane);
    }
}

/* `run` gets the operands' loop, the stream and the guard, and launches kernels. */
template <class Run> oc_status with_loop(oc_context *context, oc_cuda_operands operands, Run run)
{
    if (operands.views[0]->count == 0)
        return OC_OK;
    oc_cuda_loop loop;
    oc_cuda_plan_map(&loop, operands, oc_cuda_is_always_wide(context));
    return oc_cuda_status(context, run(loop, context->stream, oc_cuda_state_of(context)->guard),
                          "launch a kernel");
}

template <class Operation>
oc_status map(oc_context *context, oc_cuda_operands operands, const Operation &operation)
{
    return with_loop(context, operands, [&](auto &loop, void *stream, const int64_t *guard) {
        return launch_map(loop, stream, operation, guard);
    });
}

/* The same, with an operation of the same effect for the part of the loop that is dense. */
template <class Dense, class Operation>
oc_status map(oc_context *context, oc_cuda_operands operands, const Dense &dense,
              const Operation &operation)
{
    return with_loop(context, operands, [&](auto &loop, void *stream, const int64_t *guard) {
        cudaError_t error = launch_dense_part(loop, stream, dense, guard);
        return error != cudaSuccess ? error : launch_map(loop, stream, operation, guard);
    });
}

inline oc_cuda_operands following(int leader, const oc_view *out, const oc_view *a = nullptr,
                                  const oc_view *b = nullptr, const oc_view *c = nullptr)
{
    return {{out, a, b, c}, leader, false};
}

/* The bits of an operand that is a number, which are in host memory. */
inline uint64_t number_bits(const oc_view *number)
{
    return oc_load_bits(number->data, number->dtype->width);
}

} // namespace oc_cuda::detail

#endif
