/* All in integer operations: the GPU's float ones do not keep a NaN's bits. */
#include "optimized/cuda/map.cuh"

using namespace oc_cuda::detail;

namespace
{

template <class Bits> struct with_sign {
    using bits = Bits;
    static constexpr int operands = 3;
    bool is_float;
    bool negative; /* Only for a number y, whose operand reads as zeros. */

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack x = at.load(1), y = at.load(2), signs = repeated(sign_bit<Bits>), out = {};
        /* y becomes the sign bits that must change. */
        OC_CUDA_UNROLL
        for (int i = 0; i < 4; i++)
            y.words[i] = (x.words[i] ^ (negative ? ~0U : y.words[i])) & signs.words[i];
        if (is_float) {
            OC_CUDA_UNROLL
            for (int i = 0; i < 4; i++)
                out.words[i] = x.words[i] ^ y.words[i];
        } else {
            OC_CUDA_UNROLL
            for (int lane = 0; lane < lanes<Bits>; lane++) {
                Bits value = get<Bits>(x, lane);
                put(out, lane, get<Bits>(y, lane) ? Bits(0 - value) : value);
            }
        }
        at.store(out);
    }
};

} // namespace

oc_status oc_cuda_copysign(oc_context *context, const oc_view *x, const oc_view *y, bool negative,
                           const oc_view *out)
{
    if (oc_is_unsigned(out->dtype))
        return oc_cuda_copy(context, x, out);
    return with_bits(out->dtype, [&](auto zero) {
        return map(context, {{out, x, y}},
                   with_sign<decltype(zero)>{oc_is_float(out->dtype), !y && negative});
    });
}
