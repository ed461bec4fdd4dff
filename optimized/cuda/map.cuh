/* Runs an elementwise operation on views. */
#ifndef OC_CUDA_MAP_CUH
#define OC_CUDA_MAP_CUH

#include "opconform_cuda_map.cuh"
#include "optimized/cuda/backend.h"
#include "optimized/cuda/plan.h"

namespace oc_cuda::detail
{

template <class Bits> constexpr Bits sign_bit = Bits{1} << (8 * sizeof(Bits) - 1);

/* Calls `body` with a zero of the unsigned type that is as wide as the dtype. */
template <class Body> oc_status with_bits(const oc_dtype *dtype, Body body)
{
    switch (dtype->width) {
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

template <class Operation>
oc_status map(oc_context *context, oc_cuda_operands operands, const Operation &operation)
{
    if (operands.views[0]->count == 0)
        return OC_OK;
    oc_cuda_loop loop;
    oc_cuda_plan_map(&loop, operands, oc_cuda_is_always_wide(context));
    return oc_cuda_status(context, launch_map(loop, context->stream, operation), "launch a kernel");
}

} // namespace oc_cuda::detail

#endif
