/* The gradient of gather and index_select. Each position gets a list of the places in the index
 * that name it, and then adds up their terms. A list's order differs from run to run. */
#include "optimized/cuda/any_order.cuh"
#include "optimized/cuda/lines.cuh"

using namespace oc_cuda::detail;

namespace
{

enum {
    DX,
    DOUT,
    COUNTER,
};

/* Where slices of at least this many elements share their lists, a position has several. A thread
 * follows them side by side, because each step of a list must wait for the one before. */
constexpr int64_t shortest_slice = 32;
constexpr int slice_lists = 4;

/* An entry is a place, plus 1. */
struct lists {
    table heads, links;
};

/* The operands are the index and a counter. */
template <class Bits> struct link_repeats {
    using bits = Bits;
    static constexpr int operands = 2;
    indexed_axis axis;
    line_counter counter;
    lists all;
    bool of_slices; /* There is one line, and a line of the heads is one of a position's lists. */

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        uint32_t before[lanes<Bits>];
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++) {
            int64_t line = counter.line(at.offset(1, lane)), k = counter.place(at.offset(1, lane));
            uint32_t &head =
                all.heads(of_slices ? k % slice_lists : line, axis.position(at, 0, lane));
            before[lane] = at.has(lane) ? atomicExch(&head, uint32_t(k + 1)) : 0;
        }
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<Bits>; lane++)
            if (int64_t number = at.offset(1, lane); at.has(lane))
                all.links(counter.line(number), counter.place(number)) = before[lane];
    }
};

template <class Format, class Next, class Term>
__device__ __forceinline__ typename Format::bits sum_of_list(uint32_t head, Next next, Term term)
{
    any_order_sum<Format> sum;
    uint32_t count = 0;
    for (uint32_t k = head; k != 0; k = next(k), count++)
        sum.see(term(k));
    for (uint32_t k = head; k != 0; k = next(k))
        sum.add(term(k), count);
    return sum.total(count);
}

/* Each lane has a list of its own. */
template <class Format> struct add_elements {
    using bits = typename Format::bits;
    static constexpr int operands = 3;
    int64_t dout_stride;
    line_counter counter;
    lists all;

    __device__ __forceinline__ uint32_t head(const site<bits, operands> &at, int lane) const
    {
        int64_t number = at.offset(COUNTER, lane);
        return all.heads(counter.line(number), counter.place(number));
    }

    __device__ __forceinline__ uint32_t next(const site<bits, operands> &at, int lane,
                                             uint32_t k) const
    {
        return all.links(counter.line(at.offset(COUNTER, lane)), k - 1);
    }

    __device__ __forceinline__ bits term(const site<bits, operands> &at, int lane, uint32_t k) const
    {
        return at.element(DOUT, at.offset(DOUT, lane) + (k - 1) * dout_stride);
    }

    /* Most lists have one term or none, so the first of each is stored before any sum. */
    __device__ void operator()(const site<bits, operands> &at) const
    {
        uint32_t firsts[lanes<bits>], repeated_lanes = 0;
        pack terms = {};
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<bits>; lane++)
            firsts[lane] = head(at, lane);
        OC_CUDA_UNROLL
        for (int lane = 0; lane < lanes<bits>; lane++) {
            uint32_t k = firsts[lane];
            put(terms, lane, k ? term(at, lane, k) : bits{0});
            repeated_lanes |= uint32_t((k ? next(at, lane, k) : 0) != 0) << lane;
        }
        at.store(terms);
        for (int lane = at.first; repeated_lanes >> lane != 0 && lane < at.end; lane++)
            if (repeated_lanes >> lane & 1)
                at.element(DX, at.offset(DX, lane)) = sum_of_list<Format>(
                    head(at, lane), [&](uint32_t k) { return next(at, lane, k); },
                    [&](uint32_t k) { return term(at, lane, k); });
    }
};

/* The lanes share their lists. */
template <class Format> struct add_slices {
    using bits = typename Format::bits;
    static constexpr int operands = 3;
    int64_t dout_stride;
    lists all;

    template <class Visit>
    __device__ __forceinline__ void for_each_pack(const site<bits, operands> &at, Visit visit) const
    {
        uint32_t ks[slice_lists], any = 0;
        OC_CUDA_UNROLL
        for (int i = 0; i < slice_lists; i++)
            any |= ks[i] = all.heads(i, at.offsets[COUNTER]);
        while (any != 0) {
            pack terms[slice_lists] = {};
            uint32_t nexts[slice_lists] = {};
            OC_CUDA_UNROLL
            for (int i = 0; i < slice_lists; i++) {
                if (ks[i] == 0)
                    continue;
                nexts[i] = all.links(0, ks[i] - 1);
                terms[i] = at.load_at(DOUT, (ks[i] - 1) * dout_stride);
            }
            any = 0;
            OC_CUDA_UNROLL
            for (int i = 0; i < slice_lists; i++) {
                if (ks[i] != 0)
                    visit(terms[i]);
                any |= ks[i] = nexts[i];
            }
        }
    }

    __device__ void operator()(const site<bits, operands> &at) const
    {
        any_order_sum<Format> sums[lanes<bits>];
        uint32_t count = 0;
        pack totals = {};
        for_each_pack(at, [&](const pack &terms) {
            count++;
            totals = terms;
            OC_CUDA_UNROLL
            for (int lane = 0; lane < lanes<bits>; lane++)
                sums[lane].see(get<bits>(terms, lane));
        });
        if (count > 1) {
            for_each_pack(at, [&](const pack &terms) {
                OC_CUDA_UNROLL
                for (int lane = 0; lane < lanes<bits>; lane++)
                    sums[lane].add(get<bits>(terms, lane), count);
            });
            totals = {};
            OC_CUDA_UNROLL
            for (int lane = 0; lane < lanes<bits>; lane++)
                put(totals, lane, sums[lane].total(count));
        }
        at.store(totals);
    }
};

/* Links and adds on one line. */
template <class Format> struct add_in_line {
    using bits = typename Format::bits;

    __device__ void operator()(const line &it, uint32_t *heads) const
    {
        uint32_t *links = heads + it.length;
        auto next = [&](uint32_t k) { return links[k - 1]; };
        auto term = [&](uint32_t k) { return it.at<bits>(DOUT, k - 1); };
        share_out(
            it.places, [&](int k) { return it.position(k); },
            [&](int k, int position) { links[k] = atomicExch(&heads[position], uint32_t(k + 1)); });
        share_out(
            it.length, [&](int position) { return heads[position] ? term(heads[position]) : 0; },
            [&](int position, bits first) {
                uint32_t head = heads[position];
                it.at<bits>(DX, position) =
                    head && next(head) ? sum_of_list<Format>(head, next, term) : first;
            });
    }
};

} // namespace

oc_status oc_cuda_gather_gradient(oc_context *context, const oc_call *call,
                                  oc_cuda_scratch *scratch)
{
    const oc_view *dx = call->gradients;
    int64_t length = oc_call_axis_length(call), places = call->index.axes[call->axis].length;
    if (call->out.count == 0 || places == 1) {
        OC_TRY(oc_cuda_zero(context, dx));
        return oc_cuda_put(context, call, &call->index, &call->out, 0, dx);
    }
    if (length == 0)
        return OC_OK; /* The check refuses every index. */
    if (has_lines(call, dx, length + places))
        return with_format(dx->dtype, [&](auto format) {
            return map_lines(context, call, dx, &call->out, dx, add_in_line<decltype(format)>{});
        });
    OC_TRY(check_index_length(context, call));

    /* Lines with one and the same index, as all are in index_select, share their lists. */
    oc_view index = call->index;
    for (int axis = 0; axis < index.rank; axis++) {
        if (axis != call->axis && index.axes[axis].stride == 0) {
            index.count /= index.axes[axis].length;
            index.axes[axis].length = 1;
        }
    }
    line_counter of_index(places), of_dx(length);
    int64_t lines;
    oc_view index_counter = of_index.view(&index, call->axis, &index, &lines);
    oc_view dx_counter = of_dx.view(dx, call->axis, &index, &lines), dout = call->out;
    bool along_lines = runs_along(dx, call->axis);
    bool of_slices = lines == 1 && !along_lines && dx->count / length >= shortest_slice;
    lists all;
    OC_TRY(all.heads.reserve(context, scratch, of_slices ? slice_lists : lines, length, along_lines,
                             true));
    OC_TRY(all.links.reserve(context, scratch, lines, places, along_lines, false));

    indexed_axis axis = axis_of(call, &dout);
    auto link = [&](auto zero) {
        return map_indexed(context, call, following(0, &index, &index_counter),
                           link_repeats<decltype(zero)>{axis, of_index, all, of_slices});
    };
    OC_TRY(axis.index_width == 4 ? link(uint32_t{}) : link(uint64_t{}));
    dout.axes[call->axis].stride = 0;
    oc_cuda_operands operands = following(DX, dx, &dout, &dx_counter);
    return with_format(dx->dtype, [&](auto format) {
        using type = decltype(format);
        return of_slices ? map_indexed(context, call, operands, add_slices<type>{axis.stride, all})
                         : map_indexed(context, call, operands,
                                       add_elements<type>{axis.stride, of_dx, all});
    });
}
