/* The four floats: to the type that their sums are kept in, and back, rounding to nearest even. */
#ifndef OC_CUDA_FLOATS_CUH
#define OC_CUDA_FLOATS_CUH

#include "optimized/cuda/map.cuh"

namespace oc_cuda::detail
{

struct float64 {
    using bits = uint64_t;
    using real = double;

    static __device__ real widen(bits value)
    {
        return __longlong_as_double(static_cast<long long>(value));
    }
    static __device__ bits narrow(real value)
    {
        return bits(__double_as_longlong(value));
    }
};

struct float32 {
    using bits = uint32_t;
    using real = float;

    static __device__ real widen(bits value)
    {
        return __uint_as_float(value);
    }
    static __device__ bits narrow(real value)
    {
        return __float_as_uint(value);
    }
};

/* Drops the low `Count` bits. A carry out of the fraction raises the exponent, as it should. */
template <int Count> __device__ uint32_t round_off(uint32_t value)
{
    return (value + (1U << (Count - 1)) - 1 + (value >> Count & 1)) >> Count;
}

struct bfloat16 {
    using bits = uint16_t;
    using real = float;

    static __device__ real widen(bits value)
    {
        return __uint_as_float(uint32_t{value} << 16);
    }
    static __device__ bits narrow(real value)
    {
        return value != value ? 0x7fc0 : bits(round_off<16>(__float_as_uint(value)));
    }
};

struct float16 {
    using bits = uint16_t;
    using real = float;

    /* Scaling by the difference of the biases is exact, for subnormals too. */
    static __device__ real widen(bits value)
    {
        uint32_t moved = (value & 0x8000U) << 16 | (value & 0x7fffU) << 13;
        return (value & 0x7c00) == 0x7c00 ? __uint_as_float(moved | 0x7f800000)
                                          : __uint_as_float(moved) * 0x1p112F;
    }
    /* A sum of float16 terms is a multiple of 2^-24, so scaling it back is exact as well. */
    static __device__ bits narrow(real value)
    {
        uint32_t scaled = __float_as_uint(value * 0x1p-112F);
        uint32_t size = round_off<13>(scaled & 0x7fffffff);
        return value != value ? 0x7e00
                              : bits((scaled >> 16 & 0x8000) | (size < 0x7c00 ? size : 0x7c00));
    }
};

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
