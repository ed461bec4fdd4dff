/* gather, index_select and their gradient. */
#include "optimized/cuda/floats.cuh"
#include "optimized/cuda/indexed.cuh"

#include <math.h>

using namespace oc_cuda::detail;

namespace
{

template <class Bits> struct take {
    using bits = Bits;
    enum {
        OUT,
        BASE,
        INDEX,
        operands
    };
    indexed_axis axis;

    __device__ void operator()(site<Bits, operands> at) const
    {
        if (at.stride(INDEX) == 0) {
            at.offsets[BASE] += axis.position(at, INDEX, 0) * axis.stride;
            at.store(at.load(BASE));
            return;
        }
        pack taken = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            put(taken, lane,
                at.element(BASE,
                           at.offset(BASE, lane) + axis.position(at, INDEX, lane) * axis.stride));
        at.store(taken);
    }
};

/* For each position of each line, a list of the places in the index that name it, plus 1. */
struct lists {
    uint32_t *heads, *links;
    int64_t axis_length, index_length;
};

/* The operands are the index and a counter. */
template <class Bits> struct link_repeats {
    using bits = Bits;
    static constexpr int operands = 2;
    indexed_axis axis;
    line_counter counter;
    lists all;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        for (int lane = at.first; lane < at.end; lane++) {
            int64_t line = counter.line(at.offset(1, lane)), k = counter.place(at.offset(1, lane));
            uint32_t *head = &all.heads[line * all.axis_length + axis.position(at, 0, lane)];
            all.links[line * all.index_length + k] = atomicExch(head, uint32_t(k + 1));
        }
    }
};

/* A list's order differs from run to run, so its terms are added as integers: each is cut to 62
 * bits below the top of the largest, and kept in two halves that leave room for the carries. */
template <class Format> struct add_repeats {
    using bits = typename Format::bits;
    enum {
        DX,
        DOUT,
        COUNTER,
        operands
    };
    int64_t dout_stride;
    line_counter counter;
    lists all;

    template <class Visit>
    __device__ __forceinline__ void for_each_term(const site<bits, operands> &at, int lane,
                                                  Visit visit) const
    {
        int64_t number = at.offset(COUNTER, lane), line = counter.line(number);
        const uint32_t *links = all.links + line * all.index_length;
        for (uint32_t k = all.heads[line * all.axis_length + counter.place(number)]; k != 0;
             k = links[k - 1])
            visit(double{
                Format::widen(at.element(DOUT, at.offset(DOUT, lane) + (k - 1) * dout_stride))});
    }

    static __device__ int exponent_of(uint64_t term)
    {
        int field = int(term >> 52 & 0x7ff);
        return field > 0 ? field : 1;
    }

    __device__ __forceinline__ double sum(const site<bits, operands> &at, int lane) const
    {
        int top = 0;
        double non_finite = 0;
        for_each_term(at, lane, [&](double term) {
            int exponent = exponent_of(oc_double_bits(term));
            top = exponent > top ? exponent : top;
            non_finite += exponent == 0x7ff ? term : 0;
        });
        if (top == 0 || top == 0x7ff)
            return non_finite;
        int64_t high = 0, low = 0;
        for_each_term(at, lane, [&](double term) {
            uint64_t a = oc_double_bits(term), leading = (a & OC_INFINITY_64) != 0 ? OC_SIGN_64 : 0;
            int shift = 2 + top - exponent_of(a);
            int64_t size = shift < 64 ? int64_t((leading | a << 12 >> 1) >> shift) : 0;
            high += a >> 63 ? -(size >> 31) : size >> 31;
            low += a >> 63 ? -(size & INT32_MAX) : size & INT32_MAX;
        });
        return scalbn(double(high) * 0x1p31 + double(low), top - 1023 - 61);
    }

    __device__ void operator()(const site<bits, operands> &at) const
    {
        for (int lane = at.first; lane < at.end; lane++)
            at.element(DX, at.offset(DX, lane)) = Format::narrow(sum(at, lane));
    }
};

oc_status write_gradient(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    const oc_view *dx = call->gradients;
    if (call->out.count == 0)
        return oc_cuda_zero(context, dx);
    OC_TRY(check_index_length(context, call));

    /* Lines with one and the same index, as all are in index_select, share their lists. */
    oc_view index = call->index;
    for (int axis = 0; axis < index.rank; axis++) {
        if (axis != call->axis && index.axes[axis].stride == 0) {
            index.count /= index.axes[axis].length;
            index.axes[axis].length = 1;
        }
    }
    lists all = {nullptr, nullptr, oc_call_axis_length(call), index.axes[call->axis].length};
    line_counter of_index(all.index_length), of_dx(all.axis_length);
    int64_t lines;
    oc_view index_counter = of_index.view(&index, call->axis, &index, &lines);
    oc_view dx_counter = of_dx.view(dx, call->axis, &index, &lines), dout = call->out;
    OC_TRY(reserve(context, scratch, lines * all.axis_length, 0, all.heads));
    OC_TRY(reserve(context, scratch, index.count, -1, all.links));

    oc_cuda_operands indices = following(0, &index, &index_counter);
    indexed_axis axis = axis_of(call, &dout);
    OC_TRY(axis.index_width == 4
               ? map<true>(context, indices, link_repeats<uint32_t>{axis, of_index, all})
               : map<true>(context, indices, link_repeats<uint64_t>{axis, of_index, all}));
    dout.axes[call->axis].stride = 0;
    return with_format(dx->dtype, [&](auto format) {
        return map<true>(context, following(0, dx, &dout, &dx_counter),
                         add_repeats<decltype(format)>{axis.stride, of_dx, all});
    });
}

} // namespace

oc_status oc_cuda_gather(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    if (call->form == OC_FORM_GRADIENT)
        return write_gradient(context, call, scratch);
    oc_view base;
    oc_call_base(call, oc_call_x(call), &base);
    return with_bits(base.dtype->width, [&](auto zero) {
        return map<true>(context, following(0, &call->out, &base, &call->index),
                         take<decltype(zero)>{axis_of(call, oc_call_x(call))});
    });
}
