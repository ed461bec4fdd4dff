/* apply on the GPU, with a __device__ functor or lambda. For nvcc and C++17.
 *
 *     oc_cuda::apply<float>(context, x, 0, [] __device__(float v) { return 3 * v + 2; }, out);
 *
 * T is x's dtype, or the call is refused. An unsigned integer or a class such as __half stands for
 * the bits of any dtype of its width. f must be pure: it is called in any order, and may be called
 * more than once for an element.
 */
#ifndef OPCONFORM_CUDA_CUH
#define OPCONFORM_CUDA_CUH

#include "opconform_cuda_dense.cuh"

#include <string.h>
#include <type_traits>

namespace oc_cuda
{
namespace detail
{

template <class T, class F> struct elementwise {
    using bits = bits_of_width<sizeof(T)>;
    static_assert(sizeof(bits) == sizeof(T), "an element has 1, 2, 4 or 8 bytes");
    static constexpr int operands = 2;
    using widths = element_widths<sizeof(T), sizeof(T)>;
    F f;

    __device__ pack operator()(const pack &in, const pack &, const pack &) const
    {
        pack out = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<bits>; lane++) {
            bits element = get<bits>(in, lane);
            T value;
            memcpy(static_cast<void *>(&value), &element, sizeof value);
            value = f(value);
            memcpy(&element, &value, sizeof value);
            put(out, lane, element);
        }
        return out;
    }

    __device__ void operator()(const site<bits, operands> &at) const
    {
        at.store((*this)(at.load(1), {}, {}));
    }

    static int launch(const oc_cuda_loop *loop, void *stream, const void *functor)
    {
        const elementwise operation = {*static_cast<const F *>(functor)};
        oc_cuda_loop rest = *loop;
        cudaError_t error = launch_dense_part(rest, stream, operation, nullptr);
        return error != cudaSuccess ? error : launch_map(rest, stream, operation, nullptr);
    }
};

} // namespace detail

/* For oc_cuda_run_kernel(). It points to f, which must outlive it. */
template <class T, class F> constexpr oc_cuda_kernel kernel_of(const F &f)
{
    int code = std::is_floating_point_v<T> ? int(kDLFloat)
               : std::is_signed_v<T>       ? int(kDLInt)
               : std::is_same_v<T, bool>   ? int(OC_DL_BOOL)
                                           : int(OC_CUDA_ANY_CODE);
    return {OC_CUDA_KERNEL_VERSION, code, sizeof(T), detail::elementwise<T, F>::launch, &f};
}

template <class T, class F>
oc_status apply(oc_context *context, const DLTensor *x, unsigned flags, F f, const DLTensor *out)
{
    oc_cuda_kernel kernel = kernel_of<T>(f);
    oc_status status = oc_cuda_check_context(context);
    return status != OC_OK ? status
                           : oc_apply_blocks(context, x, flags, oc_cuda_run_kernel, &kernel, out);
}

template <class T, class F>
oc_status apply_inplace(oc_context *context, const DLTensor *x, unsigned flags, F f)
{
    return oc_cuda::apply<T>(context, x, flags, f, x);
}

} // namespace oc_cuda

#endif
