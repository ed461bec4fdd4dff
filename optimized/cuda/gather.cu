/* gather and index_select. */
#include "optimized/cuda/indexed.cuh"

using namespace oc_cuda::detail;

namespace
{

template <class Bits> struct take {
    using bits = Bits;
    enum {
        OUT,
        BASE,
        INDEX,
        operands
    };
    indexed_axis axis;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        if (at.stride(INDEX) == 0) {
            at.store(at.load_at(BASE, axis.position(at, INDEX, 0) * axis.stride));
            return;
        }
        pack taken = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(taken, lane,
                at.element(BASE,
                           at.offset(BASE, lane) + axis.position(at, INDEX, lane) * axis.stride));
        at.store(taken);
    }
};

} // namespace

oc_status oc_cuda_gather(oc_context *context, const oc_call *call, oc_cuda_scratch *)
{
    oc_view base;
    oc_call_base(call, oc_call_x(call), &base);
    return with_bits(base.dtype->width, [&](auto zero) {
        return map_indexed(context, call, following(0, &call->out, &base, &call->index),
                           take<decltype(zero)>{axis_of(call, oc_call_x(call))});
    });
}
