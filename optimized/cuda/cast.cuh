/* astype, from a pack to a pack. */
#ifndef OC_CUDA_CAST_CUH
#define OC_CUDA_CAST_CUH

#include "optimized/cuda/map.cuh"

namespace oc_cuda::detail
{

/* A dense operation, for every cast between dtypes of these widths. */
template <class From, class To> struct cast {
    using widths = element_widths<sizeof(To), sizeof(From)>;
    using value = std::conditional_t<widths::lanes == 2, uint64_t, uint32_t>;
    unsigned steps; /* A byte for each, from the lowest. */

    /* Between two steps a value has 32 bits, so most steps cannot occur and are not compiled. */
    static __device__ __forceinline__ void take_step(unsigned step, value (&values)[widths::lanes])
    {
        switch (step) {
#define OC_TAKE_STEP(name, from, to, ...)                                                          \
    case OC_STEP_##name:                                                                           \
        if constexpr ((from == 8 * sizeof(From) || from == 32) &&                                  \
                      (to == 8 * sizeof(To) || to == 32)) {                                        \
            OC_CUDA_UNROLL                                                                         \
            for (int lane = 0; lane < widths::lanes; lane++)                                       \
                values[lane] = oc_step_##name(uint##from##_t(values[lane]));                       \
        }                                                                                          \
        break;
            OC_CAST_STEPS(OC_TAKE_STEP)
        default:;
        }
    }

    __device__ __forceinline__ pack operator()(const pack &in, const pack &, const pack &) const
    {
        value values[widths::lanes];
        OC_CUDA_UNROLL
        for (int lane = 0; lane < widths::lanes; lane++)
            values[lane] = get<From>(in, lane);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (unsigned rest = steps; rest != 0; rest >>= 8)
            take_step(rest & 0xff, values);
        pack out = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < widths::lanes; lane++)
            put(out, lane, To(values[lane]));
        return out;
    }
};

} // namespace oc_cuda::detail

#endif
