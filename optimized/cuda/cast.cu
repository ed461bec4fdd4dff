/* astype. */
#include "optimized/cuda/cast.cuh"

using namespace oc_cuda::detail;

namespace
{

template <class From, class To> struct cast_elements {
    using bits = std::conditional_t<(sizeof(From) > sizeof(To)), From, To>;
    static constexpr int operands = 2;
    cast<From, To> of_packs;

    __device__ void operator()(const site<bits, operands> &at) const
    {
        store_narrow<To>(at, of_packs(load_narrow<From>(at, 1), {}, {}));
    }
};

} // namespace

oc_status oc_cuda_cast(oc_context *context, const oc_formula *formula, const oc_view *out)
{
    unsigned steps = 0;
    for (int i = 0; i < formula->step_count; i++)
        steps |= unsigned(formula->steps[i]) << 8 * i;
    return with_bits(formula->inputs[0]->dtype->width, [&](auto from) {
        return with_bits(out->dtype->width, [&](auto to) {
            cast_elements<decltype(from), decltype(to)> general = {{steps}};
            return map(context, following(0, out, formula->inputs[0]), general.of_packs, general);
        });
    });
}
