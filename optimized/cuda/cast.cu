/* astype. One kernel for each width of the wider dtype serves every cast. */
#include "optimized/cuda/map.cuh"

using namespace oc_cuda::detail;

namespace
{

template <class Bits> struct cast {
    using bits = Bits;
    using value = std::conditional_t<sizeof(Bits) == 8, uint64_t, uint32_t>;
    static constexpr int operands = 2;
    int from_width, to_width;
    unsigned steps; /* A byte for each, from the lowest. */

    static __device__ __forceinline__ void take_step(unsigned step, value (&values)[lanes<Bits>])
    {
        /* A step is compiled only where its widths can occur. */
        constexpr int widest = 8 * sizeof(value);
        switch (step) {
#define TAKE_STEP(name, from, to, ...)                                                             \
    case OC_STEP_##name:                                                                           \
        if constexpr (from <= widest && to <= widest) {                                            \
            OC_CUDA_UNROLL                                                                         \
            for (int lane = 0; lane < lanes<Bits>; lane++)                                         \
                values[lane] = oc_step_##name(uint##from##_t(values[lane]));                       \
        }                                                                                          \
        break;
            OC_CAST_STEPS(TAKE_STEP)
        default:;
        }
    }

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack in = from_width == sizeof(Bits) ? at.load(1)
                  : from_width == 1          ? load_narrow<uint8_t>(at, 1)
                  : from_width == 2          ? load_narrow<uint16_t>(at, 1)
                                             : load_narrow<uint32_t>(at, 1);
        value values[lanes<Bits>];
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            values[lane] = get<Bits>(in, lane);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (unsigned rest = steps; rest != 0; rest >>= 8)
            take_step(rest & 0xff, values);
        pack out = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(out, lane, Bits(values[lane]));
        if (to_width == sizeof(Bits))
            at.store(out);
        else if (to_width == 1)
            store_narrow<uint8_t>(at, out);
        else if (to_width == 2)
            store_narrow<uint16_t>(at, out);
        else
            store_narrow<uint32_t>(at, out);
    }
};

} // namespace

oc_status oc_cuda_cast(oc_context *context, const oc_formula *formula, const oc_view *out)
{
    int from = formula->inputs[0]->dtype->width, to = out->dtype->width;
    unsigned steps = 0;
    for (int i = 0; i < formula->step_count; i++)
        steps |= unsigned(formula->steps[i]) << 8 * i;
    return with_bits(from > to ? from : to, [&](auto zero) {
        return map(context, following(0, out, formula->inputs[0]),
                   cast<decltype(zero)>{from, to, steps});
    });
}
