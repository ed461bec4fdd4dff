/* Checks an index on the device. */
#include "optimized/cuda/indexed.cuh"

#include <stdio.h>

using namespace oc_cuda::detail;

namespace
{

/* The operands are the index, and a counter of its row-major positions. */
template <class Bits> struct check_bounds {
    using bits = Bits;
    static constexpr int operands = 2;
    int64_t length;
    int64_t *first;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack indices = at.load(0);
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            int64_t given = std::make_signed_t<Bits>(get<Bits>(indices, lane));
            if (given < -length || given >= length)
                atomicMin(reinterpret_cast<unsigned long long *>(first),
                          static_cast<unsigned long long>(at.offset(1, lane)));
        }
    }
};

__global__ void describe_bad_index(const __grid_constant__ oc_view index, int width,
                                   const int64_t *first, oc_cuda_bad_index about,
                                   oc_cuda_bad_index *bad)
{
    if (threadIdx.x != 0 || *first < 0 || bad->position >= 0)
        return;
    const char *element = index.data;
    int64_t rest = about.position = *first;
    for (int axis = index.rank - 1; axis >= 0; axis--) {
        element += rest % index.axes[axis].length * index.axes[axis].stride;
        rest /= index.axes[axis].length;
    }
    about.value = width == 4 ? *reinterpret_cast<const int32_t *>(element)
                             : *reinterpret_cast<const int64_t *>(element);
    *bad = about;
}

} // namespace

oc_status oc_cuda_find_bad_index(oc_context *context, const oc_call *call, int64_t *first,
                                 oc_cuda_bad_index *bad)
{
    oc_view index = {}, counter;
    oc_view_assign(&index, oc_call_given_index(call));
    int width = index.dtype->width;
    int64_t length = oc_call_axis_length(call), stride = 1;
    oc_view_assign(&counter, &index);
    counter.data = nullptr;
    for (int axis = index.rank - 1; axis >= 0; stride *= index.axes[axis--].length)
        counter.axes[axis].stride = stride;
    oc_cuda_operands operands = following(0, &index, &counter);
    OC_TRY(width == 4 ? map<true>(context, operands, check_bounds<uint32_t>{length, first})
                      : map<true>(context, operands, check_bounds<uint64_t>{length, first}));

    oc_cuda_bad_index about = {0, 0, length, index.rank, call->axis, {}};
    snprintf(about.operation, sizeof about.operation, "%s", context->operation);
    index.dtype = nullptr; /* It points to the host. */
    cudaError_t error = launch(describe_bad_index, {1}, context->stream, index, width,
                               static_cast<const int64_t *>(first), about, bad);
    return oc_cuda_status(context, error, "launch a kernel");
}
