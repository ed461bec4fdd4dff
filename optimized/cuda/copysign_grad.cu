#include "optimized/cuda/sum.cuh"

using namespace oc_cuda::detail;

namespace
{

/* The operands are dx, x, y and dout. */
template <class Bits> struct signed_dout {
    using bits = Bits;
    static constexpr int operands = 4, totals = 0, leader = 3;
    Bits infinity, nan;
    Bits number_sign; /* Of a number y, whose operand reads as zeros. */

    __device__ __forceinline__ pack terms(const site<Bits, operands> &at) const
    {
        pack xs = at.load(1), ys = at.load(2), douts = at.load(3), result = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            Bits x = get<Bits>(xs, lane), size = x & (sign_bit<Bits> - 1);
            Bits flip = (x ^ get<Bits>(ys, lane) ^ number_sign) & sign_bit<Bits>;
            Bits term = size < infinity ? Bits(get<Bits>(douts, lane) ^ flip) : nan;
            put(result, lane, size == 0 ? Bits{0} : term);
        }
        return result;
    }

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        at.store(terms(at));
    }
};

} // namespace

oc_status oc_cuda_copysign_grad(oc_context *context, const oc_view *x, const oc_view *y,
                                bool negative, const oc_view *dout, const oc_view *dx)
{
    if (dout->count == 0)
        return oc_cuda_zero(context, dx);
    /* x and dx have stride 0 on the axes to sum over, so they serve as views of dout's shape. */
    oc_cuda_operands operands = {{dx, x, y, dout}};
    return with_format(dx->dtype, [&](auto format) {
        using bits = typename decltype(format)::bits;
        signed_dout<bits> operation = {bits(oc_infinity_bits(dx->dtype)),
                                       bits(oc_nan_bits(dx->dtype)),
                                       !y && negative ? sign_bit<bits> : bits{0}};
        return dx->count == dout->count ? map(context, operands, operation)
                                        : add_up<decltype(format)>(context, operands, operation);
    });
}
