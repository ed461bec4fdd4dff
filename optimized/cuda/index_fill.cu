/* index_fill and its gradient, by a bitmap of the selected positions. */
#include "optimized/cuda/indexed.cuh"
#include "optimized/cuda/sum.cuh"

using namespace oc_cuda::detail;

namespace
{

enum {
    OUTPUT,
    INPUT,
    COUNTER,
    DVALUE,
};

/* In place, the index is followed and no bitmap is made, as long as that writes no more 32-byte
 * sectors than the tensor has. */
constexpr int64_t sector_bytes = 32;

/* All ones in the lanes that are selected. */
template <class Bits, int Operands>
__device__ __forceinline__ pack selected_lanes(const site<Bits, Operands> &at,
                                               const uint32_t *bitmap)
{
    auto mask_at = [&](uint64_t position) {
        return Bits(Bits{0} - Bits(bitmap[position / 32] >> position % 32 & 1));
    };
    if (at.stride(COUNTER) == 0)
        return repeated(mask_at(at.offsets[COUNTER]));
    pack mask = {};
    uint64_t start = at.offsets[COUNTER];
    if (at.stride(COUNTER) == 1 && at.first == 0 && start % 32 + lanes<Bits> <= 32) {
        uint32_t word = bitmap[start / 32] >> start % 32;
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(mask, lane, Bits(Bits{0} - Bits(word >> lane & 1)));
        return mask;
    }
    OC_CUDA_UNROLL
    for (int lane = 0; lane < lanes<Bits>; lane++)
        put(mask, lane, mask_at(at.offset(COUNTER, lane)));
    return mask;
}

__device__ __forceinline__ pack choose(const pack &mask, const pack &selected, const pack &rest)
{
    pack result;
    OC_CUDA_UNROLL
    for (int i = 0; i < 4; i++)
        result.words[i] = (selected.words[i] & mask.words[i]) | (rest.words[i] & ~mask.words[i]);
    return result;
}

/* One pass. It reads no pack that is filled whole, and in place touches none that is left whole. */
template <class Bits> struct blend {
    using bits = Bits;
    static constexpr int operands = 3;
    const uint32_t *bitmap;
    const Bits *tensor; /* The value is this one's element, */
    Bits number;        /* or if that is NULL, this. */
    bool in_place;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack mask = selected_lanes(at, bitmap);
        const uint32_t *words = mask.words;
        if (in_place && (words[0] | words[1] | words[2] | words[3]) == 0)
            return;
        bool all = (words[0] & words[1] & words[2] & words[3]) == ~0U;
        at.store(choose(mask, repeated(tensor ? *tensor : number), all ? pack{} : at.load(INPUT)));
    }
};

/* Writes dx on the way, so that dout is read once. */
template <class Bits> struct filled_dout {
    static constexpr int operands = 4, totals = DVALUE;
    const uint32_t *bitmap;

    __device__ __forceinline__ void fetch(site<Bits, operands> &at) const
    {
        at.packs[INPUT] = at.load(INPUT);
    }

    __device__ __forceinline__ pack terms(const site<Bits, operands> &at) const
    {
        pack mask = selected_lanes(at, bitmap), dout = at.packs[INPUT];
        at.store(choose(mask, {}, dout));
        return choose(mask, dout, {});
    }
};

/* A view like `shape` that moves along the call's axis alone. */
oc_view along_axis(const oc_call *call, const oc_view *shape, const oc_view &line)
{
    oc_view view = *shape;
    view.data = line.data;
    view.dtype = line.dtype;
    for (int axis = 0; axis < view.rank; axis++)
        view.axes[axis].stride = 0;
    view.count = view.count / view.axes[call->axis].length * line.axes[0].length;
    view.axes[call->axis] = line.axes[0];
    return view;
}

/* Its offsets are positions along the axis. */
oc_view counter_for(const oc_call *call)
{
    return along_axis(call, &call->out,
                      {nullptr, call->out.dtype, 0, 1, {{oc_call_axis_length(call), 1}}});
}

/* The value is the element of `tensor`, or if that is NULL, `bits`. */
oc_status fill(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch, const oc_view *x,
               const oc_view *tensor, uint64_t bits, const oc_view *out)
{
    const oc_view *index = oc_call_given_index(call);
    bool in_place = x->data == out->data;
    int64_t stride = llabs(out->axes[call->axis].stride);
    int64_t in_a_sector = stride > 0 && stride < sector_bytes ? sector_bytes / stride : 1;
    if (in_place && index->count <= oc_call_axis_length(call) / in_a_sector) {
        OC_TRY(oc_cuda_check_index(context, call, scratch, nullptr));
        oc_view spread = along_axis(call, out, *index), value = tensor ? *tensor : *out;
        if (tensor)
            oc_view_broadcast(&value, &spread);
        return oc_cuda_put(context, call, &spread, tensor ? &value : nullptr, bits, out);
    }
    const uint32_t *bitmap;
    oc_view counter = counter_for(call);
    OC_TRY(oc_cuda_check_index(context, call, scratch, &bitmap));
    return with_bits(out->dtype->width, [&](auto zero) {
        using type = decltype(zero);
        const type *element = tensor ? reinterpret_cast<const type *>(tensor->data) : nullptr;
        return map(context, following(OUTPUT, out, x, &counter),
                   blend<type>{bitmap, element, type(bits), in_place});
    });
}

oc_status write_both_gradients(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    const uint32_t *bitmap;
    summation sums;
    oc_view counter = counter_for(call);
    OC_TRY(oc_cuda_check_index(context, call, scratch, &bitmap));
    OC_TRY(sums.prepare(
        context, scratch,
        following(OUTPUT, call->gradients, &call->out, &counter, &call->gradients[1]), DVALUE));
    return with_format(call->out.dtype, [&](auto format) {
        return sums.run(context, format, filled_dout<typename decltype(format)::bits>{bitmap});
    });
}

} // namespace

oc_status oc_cuda_index_fill(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    if (call->out.count == 0) {
        OC_TRY(oc_cuda_check_index(context, call, scratch, nullptr));
        return call->gradient_count > 1 ? oc_cuda_zero(context, &call->gradients[1]) : OC_OK;
    }
    if (call->gradient_count > 1)
        return write_both_gradients(context, call, scratch);
    if (call->gradient_count == 1)
        return fill(context, call, scratch, &call->out, nullptr, 0, call->gradients);
    const oc_view *value = oc_call_stored(call);
    bool is_number = oc_call_stores_number(call);
    return fill(context, call, scratch, oc_call_x(call), is_number ? nullptr : value,
                is_number ? number_bits(value) : 0, &call->out);
}
