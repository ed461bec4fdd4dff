/* scatter and its gradient. Where an index repeats, a table says which of its places is the last.
 */
#include "optimized/cuda/lines.cuh"

using namespace oc_cuda::detail;

namespace
{

enum {
    BASE,
    PLAIN,
    INDEX,
    COUNTER,
};

/* A table is cleared whole if the index names at least one entry in this many. */
constexpr int64_t dense_share = 16;

/* Threads that meet write the same bits. */
template <class Bits> struct put_values {
    using bits = Bits;
    static constexpr int operands = 3;
    indexed_axis axis;
    Bits number;

    __device__ void operator()(site<Bits, operands> at) const
    {
        pack values = at.loop.data[PLAIN] ? at.load(PLAIN) : repeated(number);
        if (at.stride(INDEX) == 0) {
            at.offsets[BASE] += axis.position(at, INDEX, 0) * axis.stride;
            at.store(values);
            return;
        }
        int64_t targets[lanes<Bits>];
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            targets[lane] = at.offset(BASE, lane) + axis.position(at, INDEX, lane) * axis.stride;
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            if (at.has(lane))
                at.element(BASE, targets[lane]) = get<Bits>(values, lane);
    }
};

/* Only the indexed entries of the table are ever touched, so the first pass clears just those. */
enum class pass {
    clear,
    claim,
    put,
    take_out,
};

/* In each loop over the lanes, no access waits for another. */
template <class Bits> struct put_last {
    using bits = Bits;
    static constexpr int operands = 4;
    pass now;
    indexed_axis axis;
    line_counter counter;
    table lasts;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        int64_t positions[lanes<Bits>];
        uint32_t last_lanes = 0;
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            positions[lane] = axis.position(at, INDEX, lane);
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            int64_t number = at.offset(COUNTER, lane);
            uint32_t &last = lasts(counter.line(number), positions[lane]);
            uint32_t own = uint32_t(counter.place(number) + 1);
            if (now == pass::clear)
                last = 0;
            else if (now == pass::claim)
                atomicMax(&last, own);
            else
                last_lanes |= uint32_t(last == own && at.has(lane)) << lane;
        }
        if (now < pass::put)
            return;
        auto indexed = [&](int lane) -> Bits & {
            return at.element(BASE, at.offset(BASE, lane) + positions[lane] * axis.stride);
        };
        pack given = now == pass::put ? at.load(PLAIN) : pack{}, taken = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(taken, lane,
                now == pass::take_out && last_lanes >> lane & 1 ? indexed(lane) : Bits{0});
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            if (last_lanes >> lane & 1)
                indexed(lane) = get<Bits>(given, lane);
            if (now == pass::take_out && at.has(lane))
                at.element(PLAIN, at.offset(PLAIN, lane)) = get<Bits>(taken, lane);
        }
    }
};

/* All the passes and the copy, on one line. The operands are out, PLAIN, and what is copied. */
template <class Bits> struct put_last_in_line {
    static constexpr int FROM = 2;
    pass last_pass;

    __device__ void operator()(const line &it, uint32_t *lasts) const
    {
        bool puts = last_pass == pass::put, in_place = it.data[BASE] == it.data[FROM];
        share_out(
            it.places, [&](int k) { return it.position(k); },
            [&](int k, int position) { atomicMax(&lasts[position], uint32_t(k + 1)); });
        if (!puts)
            share_out(
                it.places,
                [&](int k) {
                    int position = it.position(k);
                    return lasts[position] == uint32_t(k + 1) ? it.at<Bits>(FROM, position) : 0;
                },
                [&](int k, Bits taken) { it.at<Bits>(PLAIN, k) = taken; });
        share_out(
            it.length,
            [&](int position) {
                uint32_t last = lasts[position];
                const Bits &source =
                    last ? it.at<Bits>(PLAIN, last - 1) : it.at<Bits>(FROM, position);
                return (last ? puts : !in_place) ? source : 0;
            },
            [&](int position, Bits value) {
                if (!in_place || lasts[position])
                    it.at<Bits>(BASE, position) = value;
            });
    }
};

} // namespace

oc_status oc_cuda_put(oc_context *context, const oc_call *call, const oc_view *index,
                      const oc_view *value, uint64_t bits, const oc_view *out)
{
    oc_view base = *out;
    base.axes[call->axis] = {index->axes[call->axis].length, 0};
    base.count = index->count;
    int leader = oc_call_given_index(call)->rank == index->rank ? INDEX : BASE;
    return with_bits(out->dtype->width, [&](auto zero) {
        using type = decltype(zero);
        return map_indexed(context, call, following(leader, &base, value, index),
                           put_values<type>{axis_of(call, out), type(bits)});
    });
}

oc_status oc_cuda_scatter(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    bool is_gradient = call->form == OC_FORM_GRADIENT;
    const oc_view *from = is_gradient ? &call->out : oc_call_x(call);
    const oc_view *out = is_gradient ? call->gradients : &call->out;
    const oc_view *plain = is_gradient ? &call->gradients[1] : oc_call_stored(call);
    bool is_one_value = is_gradient ? call->gradient_count == 1 : oc_call_stores_number(call);
    if (is_one_value || call->index.count == 0) {
        OC_TRY(oc_cuda_copy(context, from, out));
        uint64_t bits = is_one_value && !is_gradient ? number_bits(plain) : 0;
        return oc_cuda_put(context, call, &call->index, nullptr, bits, out);
    }

    if (out->count == 0)
        return OC_OK; /* The check refuses every index. */
    pass last_pass = is_gradient ? pass::take_out : pass::put;
    if (has_lines(call, out, oc_call_axis_length(call)))
        return with_bits(out->dtype->width, [&](auto zero) {
            return map_lines(context, call, out, plain, from,
                             put_last_in_line<decltype(zero)>{last_pass});
        });

    OC_TRY(check_index_length(context, call));
    line_counter counter(call->index.axes[call->axis].length);
    int64_t lines;
    oc_view base, numbers = counter.view(&call->index, call->axis, out, &lines);
    oc_call_base(call, out, &base);
    bool is_dense = call->index.count >= out->count / dense_share;
    table lasts;
    OC_TRY(lasts.reserve(context, scratch, lines, oc_call_axis_length(call),
                         runs_along(out, call->axis), is_dense));
    auto run = [&](pass now) {
        return with_bits(out->dtype->width, [&](auto zero) {
            return map_indexed(context, call,
                               following(INDEX, &base, plain, &call->index, &numbers),
                               put_last<decltype(zero)>{now, axis_of(call, out), counter, lasts});
        });
    };
    if (!is_dense)
        OC_TRY(run(pass::clear));
    OC_TRY(run(pass::claim));
    OC_TRY(oc_cuda_copy(context, from, out));
    return run(last_pass);
}
