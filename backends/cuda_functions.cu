/* Written as a user of opconform_cuda.cuh would write them. */
#include "backends/cuda_kernels.h"

#include "backends/catalogue.h"
#include "opconform_cuda.cuh"

namespace
{

/* Also the identity for every dtype of its width, which spares kernels of its own. */
template <class Bits> struct integer_function {
    using bits = Bits;
    catalogue_formula formula;
    bool is_identity = false;

    __device__ Bits operator()(Bits x) const
    {
        return is_identity ? x : Bits(catalogue_integer(formula, x));
    }
};

template <class Bits, bool Brain = false> struct float_function {
    using bits = Bits;
    catalogue_formula formula;

    __device__ Bits operator()(Bits x) const
    {
        if constexpr (sizeof x == 8)
            return catalogue_float64(formula, x);
        else if constexpr (sizeof x == 4)
            return catalogue_float32(formula, x);
        else
            return Brain ? catalogue_bfloat16(formula, x) : catalogue_float16(formula, x);
    }
};

template <class Function> const oc_cuda_kernel *formula_kernel(catalogue_formula formula)
{
    using bits = typename Function::bits;
    static constexpr Function affine = {CATALOGUE_AFFINE}, square = {CATALOGUE_SQUARE};
    static const oc_cuda_kernel kernels[] = {oc_cuda::kernel_of<bits>(affine),
                                             oc_cuda::kernel_of<bits>(square)};
    return &kernels[formula == CATALOGUE_SQUARE];
}

template <class Bits> const oc_cuda_kernel *find_of_width(const char *name, int code)
{
    static constexpr integer_function<Bits> identity = {CATALOGUE_AFFINE, true};
    static const oc_cuda_kernel identity_kernel = oc_cuda::kernel_of<Bits>(identity);
    if (strcmp(name, "identity") == 0)
        return &identity_kernel;
    bool is_square = strcmp(name, "square") == 0;
    if (!is_square && strcmp(name, "affine") != 0)
        return nullptr;
    catalogue_formula formula = is_square ? CATALOGUE_SQUARE : CATALOGUE_AFFINE;
    if constexpr (sizeof(Bits) == 2)
        if (code == kDLBfloat)
            return formula_kernel<float_function<Bits, true>>(formula);
    if constexpr (sizeof(Bits) > 1)
        if (code == kDLFloat)
            return formula_kernel<float_function<Bits>>(formula);
    return formula_kernel<integer_function<Bits>>(formula);
}

} // namespace

const oc_cuda_kernel *find_cuda_kernel(const char *name, DLDataType dtype)
{
    auto find = dtype.bits == 8    ? find_of_width<uint8_t>
                : dtype.bits == 16 ? find_of_width<uint16_t>
                : dtype.bits == 32 ? find_of_width<uint32_t>
                                   : find_of_width<uint64_t>;
    return find(name, dtype.code);
}
