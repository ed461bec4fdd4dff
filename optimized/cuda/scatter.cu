/* scatter and its gradient. Where an index repeats, a table says which of its places is the last.
 */
#include "optimized/cuda/indexed.cuh"

#include <initializer_list>

using namespace oc_cuda::detail;

namespace
{

enum {
    BASE,
    PLAIN,
    INDEX,
    COUNTER,
};

/* Stores one value at every indexed element. Threads that meet write the same bits. */
template <class Bits> struct put_value {
    using bits = Bits;
    static constexpr int operands = 3;
    indexed_axis axis;
    Bits number; /* Its operand reads as zeros. */

    __device__ void operator()(site<Bits, operands> at) const
    {
        Bits value = number | get<Bits>(at.load(PLAIN), 0);
        if (at.stride(INDEX) == 0) {
            at.offsets[BASE] += axis.position(at, INDEX, 0) * axis.stride;
            at.store(repeated(value));
            return;
        }
        for (int lane = at.first; lane < at.end; lane++)
            at.element(BASE, at.offset(BASE, lane) + axis.position(at, INDEX, lane) * axis.stride) =
                value;
    }
};

/* Only the indexed entries of the table are ever touched, so the first pass clears just those. */
enum class pass {
    clear,
    claim,
    put,
    take_out,
};

template <class Bits> struct put_last {
    using bits = Bits;
    static constexpr int operands = 4;
    pass now;
    indexed_axis axis;
    line_counter counter;
    uint32_t *lasts;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        for (int lane = at.first; lane < at.end; lane++) {
            int64_t position = axis.position(at, INDEX, lane), number = at.offset(COUNTER, lane);
            uint32_t *last = &lasts[counter.line(number) * axis.length + position];
            uint32_t own = uint32_t(counter.place(number) + 1);
            Bits &indexed = at.element(BASE, at.offset(BASE, lane) + position * axis.stride);
            Bits &plain = at.element(PLAIN, at.offset(PLAIN, lane));
            if (now == pass::clear) {
                *last = 0;
            } else if (now == pass::claim) {
                atomicMax(last, own);
            } else if (*last == own) {
                Bits moved = now == pass::put ? plain : indexed;
                indexed = now == pass::put ? moved : Bits{0};
                if (now == pass::take_out)
                    plain = moved;
            } else if (now == pass::take_out) {
                plain = 0;
            }
        }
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
        return map<true>(context, following(leader, &base, value, index),
                         put_value<type>{axis_of(call, out), type(bits)});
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

    uint32_t *lasts;
    OC_TRY(check_index_length(context, call));
    OC_TRY(reserve(context, scratch, out->count, -1, lasts));
    OC_TRY(oc_cuda_copy(context, from, out));
    line_counter counter(call->index.axes[call->axis].length);
    int64_t lines;
    oc_view base, numbers = counter.view(&call->index, call->axis, out, &lines);
    oc_call_base(call, out, &base);
    for (pass now : {pass::clear, pass::claim, is_gradient ? pass::take_out : pass::put})
        OC_TRY(with_bits(out->dtype->width, [&](auto zero) {
            return map<true>(context, following(INDEX, &base, plain, &call->index, &numbers),
                             put_last<decltype(zero)>{now, axis_of(call, out), counter, lasts});
        }));
    return OC_OK;
}
