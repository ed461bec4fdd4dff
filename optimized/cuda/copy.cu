#include "optimized/cuda/map.cuh"

using namespace oc_cuda::detail;

namespace
{

template <class Bits> struct copy_elements {
    using bits = Bits;
    static constexpr int operands = 2;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        at.store(at.load(1));
    }
};

} // namespace

oc_status oc_cuda_copy(oc_context *context, const oc_view *from, const oc_view *to)
{
    return with_bits(to->dtype, [&](auto zero) {
        return map(context, {{to, from}}, copy_elements<decltype(zero)>{});
    });
}

oc_status oc_cuda_zero(oc_context *context, const oc_view *out)
{
    return oc_cuda_copy(context, nullptr, out);
}
