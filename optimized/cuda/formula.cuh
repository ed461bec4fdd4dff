/* The expressions, from packs to a pack. A mask and a bool result have a byte for each lane. */
#ifndef OC_CUDA_FORMULA_CUH
#define OC_CUDA_FORMULA_CUH

#include "optimized/cuda/map.cuh"

namespace oc_cuda::detail
{

template <oc_expression Name, class element> struct expression;

#define OC_DEFINE_EXPRESSION(name, Result, Third, text)                                            \
    template <class element> struct expression<OC_EXPRESSION_##name, element> {                    \
        using result = Result;                                                                     \
        using third = Third;                                                                       \
        static __device__ result of([[maybe_unused]] element a, [[maybe_unused]] element b,        \
                                    [[maybe_unused]] third c, [[maybe_unused]] element k,          \
                                    [[maybe_unused]] element SIGN)                                 \
        {                                                                                          \
            return result(text);                                                                   \
        }                                                                                          \
    };
OC_EXPRESSIONS(OC_DEFINE_EXPRESSION)

/* No bit of these depends on another, so one word serves several narrow elements. */
template <oc_expression Name>
constexpr bool is_bitwise =
    Name == OC_EXPRESSION_zero || Name == OC_EXPRESSION_copy || Name == OC_EXPRESSION_flip_sign ||
    Name == OC_EXPRESSION_clear_sign || Name == OC_EXPRESSION_copy_sign;

template <class Bits> struct formula_constants {
    Bits k;
    uint64_t numbers[OC_INPUTS]; /* The bits of a number, repeated. Its operand reads as zeros. */
};

/* A dense operation. */
template <class Bits, oc_expression Name> struct formula {
    using result = typename expression<Name, Bits>::result;
    using third = typename expression<Name, Bits>::third;
    using widths = element_widths<sizeof(result), sizeof(Bits), sizeof(Bits), sizeof(third)>;
    formula_constants<Bits> given;

    __device__ __forceinline__ pack operator()(const pack &as, const pack &bs, const pack &cs) const
    {
        using unit = std::conditional_t<is_bitwise<Name> && sizeof(Bits) < 4, uint32_t, Bits>;
        using on_units = expression<Name, unit>;
        using of_c = typename on_units::third;
        pack out = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<unit>; lane++)
            put(out, lane,
                on_units::of(get<unit>(as, lane) | unit(given.numbers[0]),
                             get<unit>(bs, lane) | unit(given.numbers[1]),
                             get<of_c>(cs, lane) | of_c(given.numbers[2]), given.k,
                             unit(sign_bit<Bits> * ones_in_lanes<Bits>)));
        return out;
    }
};

} // namespace oc_cuda::detail

#endif
