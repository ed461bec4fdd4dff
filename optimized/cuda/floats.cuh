/* The four floats: to the type that their sums are kept in, and back, rounding to nearest even. */
#ifndef OC_CUDA_FLOATS_CUH
#define OC_CUDA_FLOATS_CUH

#include "optimized/cuda/map.cuh"

namespace oc_cuda::detail
{

#define OC_FORMAT(name, Bits, Real, widened, narrowed)                                             \
    struct name {                                                                                  \
        using bits = Bits;                                                                         \
        using real = Real;                                                                         \
        static __device__ real widen(bits a)                                                       \
        {                                                                                          \
            return widened;                                                                        \
        }                                                                                          \
        static __device__ bits narrow(double sum)                                                  \
        {                                                                                          \
            uint64_t a = sum == sum ? oc_double_bits(sum) : OC_NAN_64;                             \
            return narrowed;                                                                       \
        }                                                                                          \
    };

OC_FORMAT(float64, uint64_t, double, oc_as_double(a), a)
OC_FORMAT(float32, uint32_t, float, oc_as_float(a), oc_double_to_float(a))
OC_FORMAT(bfloat16, uint16_t, float, oc_as_float(uint32_t{a} << 16),
          oc_step_to_bfloat16(oc_double_to_odd_float(a)))
OC_FORMAT(float16, uint16_t, float, oc_as_float(oc_step_from_float16(a)),
          oc_step_to_float16(oc_double_to_odd_float(a)))

/* Calls `body` with a value of the dtype's format. */
template <class Body> oc_status with_format(const oc_dtype *dtype, Body body)
{
    switch (dtype->id) {
    case OC_FLOAT16:
        return body(float16{});
    case OC_BFLOAT16:
        return body(bfloat16{});
    case OC_FLOAT32:
        return body(float32{});
    default:
        return body(float64{});
    }
}

} // namespace oc_cuda::detail

#endif
