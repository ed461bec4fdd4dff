/* Runs an elementwise operation on views. */
#ifndef OC_CUDA_MAP_CUH
#define OC_CUDA_MAP_CUH

#include "core/bits.h"
#include "opconform_cuda_map.cuh"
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

/* As site::load(), of elements that are narrower than their lanes. */
template <class Narrow, class Bits, int Operands>
__device__ __forceinline__ pack load_narrow(const site<Bits, Operands> &at, int operand)
{
    if constexpr (sizeof(Narrow) >= sizeof(Bits)) {
        return at.load(operand);
    } else {
        using whole = bits_of_width<lanes<Bits> * sizeof(Narrow)>;
        const char *data = at.loop.data[operand];
        bool is_vector = at.end - at.first == lanes<Bits> && at.stride(operand) == sizeof(Narrow) &&
                         at.misalignment(operand) % sizeof(whole) == 0;
        whole all = is_vector ? *reinterpret_cast<const whole *>(data + at.offsets[operand]) : 0;
        pack result = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(result, lane,
                Bits{is_vector
                         ? Narrow(all >> 8 * sizeof(Narrow) * lane)
                         : *reinterpret_cast<const Narrow *>(data + at.offset(operand, lane))});
        return result;
    }
}

/* As site::store(), of the low bits of each lane. */
template <class Narrow, class Bits, int Operands>
__device__ __forceinline__ void store_narrow(const site<Bits, Operands> &at, const pack &p)
{
    if constexpr (sizeof(Narrow) >= sizeof(Bits)) {
        at.store(p);
    } else {
        using whole = bits_of_width<lanes<Bits> * sizeof(Narrow)>;
        bool is_vector = at.end - at.first == lanes<Bits> && at.stride(0) == sizeof(Narrow) &&
                         at.misalignment(0) % sizeof(whole) == 0;
        whole all = 0;
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            Narrow value = Narrow(get<Bits>(p, lane));
            all = whole(all | whole{value} << 8 * sizeof(Narrow) * lane);
            if (!is_vector && at.has(lane))
                *reinterpret_cast<Narrow *>(at.loop.data[0] + at.offset(0, lane)) = value;
        }
        if (is_vector)
            *reinterpret_cast<whole *>(at.loop.data[0] + at.offsets[0]) = all;
    }
}

/* Whether a deferred check has found a bad index, so that nothing may be read by it or written. */
__device__ __forceinline__ bool is_stopped(const int64_t *guard)
{
    return guard && *guard >= 0;
}

template <class Operation> struct guarded {
    using bits = typename Operation::bits;
    static constexpr int operands = Operation::operands;
    Operation operation;
    const int64_t *guard;

    __device__ void operator()(const site<bits, operands> &at) const
    {
        if (!is_stopped(guard))
            operation(at);
    }
};

/* An operation that is `Shifted` moves its operands by an index. */
template <bool Shifted = false, class Operation>
oc_status map(oc_context *context, oc_cuda_operands operands, const Operation &operation)
{
    if (operands.views[0]->count == 0)
        return OC_OK;
    oc_cuda_loop loop;
    operands.shifted = Shifted;
    oc_cuda_plan_map(&loop, operands, oc_cuda_is_always_wide(context));
    guarded<Operation> whole = {operation, oc_cuda_state_of(context)->guard};
    cudaError_t error;
    if constexpr (Shifted)
        error = launch(map_rows<guarded<Operation>>, blocks_for(loop.steps), context->stream, loop,
                       whole);
    else
        error = launch_map(loop, context->stream, whole);
    return oc_cuda_status(context, error, "launch a kernel");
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
