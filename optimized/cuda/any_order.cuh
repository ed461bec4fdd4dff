/* A sum whose bits do not depend on the order of its terms. */
#ifndef OC_CUDA_ANY_ORDER_CUH
#define OC_CUDA_ANY_ORDER_CUH

#include "optimized/cuda/floats.cuh"

namespace oc_cuda::detail
{

/* It must see() all terms, and then add() them. They are added as integers, in units that leave the
 * largest 62 bits. The carries of n terms take the lowest log2(n) of those, which only float64
 * needs to keep apart. */
template <class Format> struct any_order_sum {
    using bits = typename Format::bits;
    int top = 1; /* The largest exponent field, of the terms as doubles. */
    typename Format::real non_finite = 0;
    int64_t high = 0;
    uint64_t low = 0;

    static __device__ __forceinline__ double power_of_two(int field)
    {
        return oc_as_double(uint64_t(field) << 52);
    }

    static __device__ __forceinline__ int carry_bits(uint32_t count)
    {
        return 32 - __clz(count);
    }

    __device__ __forceinline__ void see(bits term)
    {
        int field = int(oc_double_bits(Format::widen(term)) >> 52 & 0x7ff);
        if (field == 0x7ff)
            non_finite += Format::widen(term);
        else if (field > top)
            top = field;
    }

    /* The scale takes two factors, since it can lie beyond a double's range. */
    __device__ __forceinline__ void add(bits term, uint32_t count)
    {
        double scaled = Format::widen(term) * power_of_two(2047 - top) * 0x1p60;
        int64_t units = non_finite == 0 ? int64_t(scaled) : 0;
        high += units >> carry_bits(count);
        if constexpr (sizeof(bits) == 8)
            low += units & ((int64_t{1} << carry_bits(count)) - 1);
    }

    __device__ __forceinline__ bits total(uint32_t count) const
    {
        int carry = carry_bits(count);
        int64_t all = high + int64_t(low >> carry);
        /* Both parts are exact as doubles, so only their sum rounds. */
        uint64_t rest = uint64_t(all & 0x7ff) << carry | (low & ((uint64_t{1} << carry) - 1));
        double units = double(all >> 11) * power_of_two(1023 + 11 + carry) + double(rest);
        return Format::narrow(non_finite == 0 ? units * 0x1p-61 * power_of_two(top) : non_finite);
    }
};

} // namespace oc_cuda::detail

#endif
