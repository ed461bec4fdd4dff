/* index_fill and its gradient. core/ has read and checked the indices. */
#include "optimized/cuda/selection.h"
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

/* In place, a selection of less than one position in this many is scattered. For float32 on the
 * last axis, that is where it stops touching most 32-byte sectors. */
constexpr int64_t sparse_share = 8;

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
    Bits value;
    bool in_place;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack mask = selected_lanes(at, bitmap);
        const uint32_t *words = mask.words;
        if (in_place && (words[0] | words[1] | words[2] | words[3]) == 0)
            return;
        bool all = (words[0] & words[1] & words[2] & words[3]) == ~0U;
        at.store(choose(mask, repeated(value), all ? pack{} : at.load(INPUT)));
    }
};

/* Walks as many slices as there are indices, and writes to the one that each index names. */
template <class Bits> struct scatter {
    using bits = Bits;
    static constexpr int operands = 3;
    const int64_t *positions;
    int64_t slice_stride;
    Bits value;

    __device__ int64_t shift(int64_t slice) const
    {
        return (positions[slice] - slice) * slice_stride;
    }

    __device__ void operator()(site<Bits, operands> at) const
    {
        if (at.stride(COUNTER) == 0) {
            at.offsets[OUTPUT] += shift(at.offsets[COUNTER]);
            at.store(repeated(value));
            return;
        }
        for (int lane = at.first; lane < at.end; lane++)
            at.element(OUTPUT, at.offset(OUTPUT, lane) + shift(at.offset(COUNTER, lane))) = value;
    }
};

/* Writes dx on the way, so that dout is read once. */
template <class Bits> struct filled_dout {
    static constexpr int operands = 4, totals = DVALUE, leader = OUTPUT;
    const uint32_t *bitmap;

    __device__ __forceinline__ pack terms(const site<Bits, operands> &at) const
    {
        pack mask = selected_lanes(at, bitmap), dout = at.load(INPUT);
        at.store(choose(mask, {}, dout));
        return choose(mask, dout, {});
    }
};

oc_status fill_by_scatter(oc_context *context, const oc_selection *selection, uint64_t value_bits,
                          const oc_view *out)
{
    oc_view slices;
    oc_view_assign(&slices, out);
    auto &axis = slices.axes[selection->axis];
    slices.count = slices.count / axis.length * selection->count;
    axis.length = selection->count;
    oc_view counter = oc_cuda_counter(&slices, selection->axis);
    oc_cuda_loop loop;
    oc_cuda_plan_map(&loop, {{&slices, nullptr, &counter}}, oc_cuda_is_always_wide(context));

    void *positions;
    oc_status status = oc_cuda_upload(context, selection->positions,
                                      size_t(selection->count) * sizeof(int64_t), &positions);
    if (status == OC_OK)
        status = with_bits(out->dtype, [&](auto zero) {
            using bits = decltype(zero);
            scatter<bits> operation = {static_cast<int64_t *>(positions), axis.stride,
                                       bits(value_bits)};
            cudaError_t error = launch(map_rows<scatter<bits>>, blocks_for(loop.steps),
                                       context->stream, loop, operation);
            return oc_cuda_status(context, error, "launch a kernel");
        });
    return oc_cuda_release(context, positions, status);
}

/* Calls `body` with the selection's bitmap and a counter along its axis. */
template <class Body>
oc_status with_bitmap(oc_context *context, const oc_view *x, const oc_selection *selection,
                      Body body)
{
    void *bitmap;
    oc_view counter = oc_cuda_counter(x, selection->axis);
    oc_status status = oc_cuda_upload_bitmap(context, x, selection, &bitmap);
    if (status == OC_OK)
        status = body(static_cast<const uint32_t *>(bitmap), &counter);
    return oc_cuda_release(context, bitmap, status);
}

} // namespace

oc_status oc_cuda_index_fill(oc_context *context, const oc_view *x, const oc_selection *selection,
                             uint64_t value_bits, const oc_view *out)
{
    bool in_place = x->data == out->data;
    if (out->count == 0 || (in_place && selection->count == 0))
        return OC_OK;
    if (in_place && selection->count < out->axes[selection->axis].length / sparse_share)
        return fill_by_scatter(context, selection, value_bits, out);
    return with_bitmap(context, x, selection, [&](const uint32_t *bitmap, const oc_view *counter) {
        return with_bits(out->dtype, [&](auto zero) {
            using bits = decltype(zero);
            return map(context, {{out, x, counter}},
                       blend<bits>{bitmap, bits(value_bits), in_place});
        });
    });
}

oc_status oc_cuda_index_fill_grad(oc_context *context, const oc_view *dout,
                                  const oc_selection *selection, const oc_view *dx,
                                  const oc_view *dvalue)
{
    if (!dvalue)
        return oc_cuda_index_fill(context, dout, selection, 0, dx);
    if (dx->count == 0)
        return oc_cuda_zero(context, dvalue);
    oc_view total;
    oc_view_assign(&total, dvalue);
    oc_view_broadcast(&total, dx);
    return with_bitmap(context, dx, selection, [&](const uint32_t *bitmap, const oc_view *counter) {
        return with_format(dx->dtype, [&](auto format) {
            using terms = filled_dout<typename decltype(format)::bits>;
            return add_up<decltype(format)>(context, {{dx, dout, counter, &total}}, terms{bitmap});
        });
    });
}
