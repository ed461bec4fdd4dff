/* The operations that have a formula, and their gradients. Dense operands get a kernel for each
 * expression. For other layouts one kernel serves them all, and every thread takes the same branch.
 */
#include "optimized/cuda/formula.cuh"
#include "optimized/cuda/sum.cuh"

using namespace oc_cuda::detail;

namespace
{

template <class Bits> struct copy_elements {
    using bits = Bits;
    static constexpr int operands = 2;

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        at.store(at.load(1));
    }
};

/* The kernel of the sums holds only these, and would add up zeros for any other. */
template <oc_expression Name>
constexpr bool is_summed =
    Name == OC_EXPRESSION_keep || Name == OC_EXPRESSION_drop || Name == OC_EXPRESSION_copysign_term;

/* With one operand nothing is broadcast, so nothing is summed. */
template <int Id, oc_expression Name>
constexpr bool has_kernel =
    Id == OC_ID_negative || Id == OC_ID_abs || Name == OC_EXPRESSION_zero || is_summed<Name>;

#define REQUIRE_KERNELS(name, first, second, ...)                                                  \
    static_assert(has_kernel<OC_ID_##name, OC_EXPRESSION_##first> &&                               \
                      has_kernel<OC_ID_##name, OC_EXPRESSION_##second>,                            \
                  "is_summed lacks a term of " #name);
OC_GRADIENTS(REQUIRE_KERNELS)

template <class Bits, bool Summed = false> struct evaluate {
    using bits = Bits;
    enum {
        totals,
        operands = 1 + OC_INPUTS
    };
    oc_expression chosen;
    formula_constants<Bits> constants;
    bool has_mask, gives_bool;

    __device__ __forceinline__ void fetch(site<Bits, operands> &at) const
    {
        at.packs[1] = at.load(1);
        at.packs[2] = at.load(2);
        at.packs[3] = has_mask ? load_narrow<uint8_t>(at, 3) : at.load(3);
    }

    __device__ __forceinline__ pack terms(const site<Bits, operands> &at) const
    {
        switch (chosen) {
#define EVALUATE(name, ...)                                                                        \
    case OC_EXPRESSION_##name:                                                                     \
        if constexpr (!Summed || is_summed<OC_EXPRESSION_##name>)                                  \
            return formula<Bits, OC_EXPRESSION_##name>{constants}(at.packs[1], at.packs[2],        \
                                                                  at.packs[3]);                    \
        break;
            OC_EXPRESSIONS(EVALUATE)
        default:;
        }
        return {};
    }

    __device__ void operator()(const site<Bits, operands> &at) const
    {
        pack result = terms(at);
        if (gives_bool)
            store_narrow<uint8_t>(at, result);
        else
            at.store(result);
    }
};

template <class Bits, bool Summed = false>
evaluate<Bits, Summed> operation_for(const oc_formula &of, const oc_view *out)
{
    const oc_view *c = of.inputs[2];
    evaluate<Bits, Summed> operation = {of.expression,
                                        {Bits(of.constant), {}},
                                        c && c->dtype->id == OC_BOOL,
                                        out->dtype->id == OC_BOOL};
    for (int i = 0; i < OC_INPUTS; i++)
        if (of.is_number[i])
            operation.constants.numbers[i] = number_bits(of.inputs[i]) * ones_in_lanes<Bits>;
    return operation;
}

oc_cuda_operands operands_of(const oc_formula &of, const oc_view *out, int leader)
{
    oc_cuda_operands operands = following(leader, out);
    for (int i = 0; i < OC_INPUTS; i++)
        operands.views[1 + i] = of.is_number[i] ? nullptr : of.inputs[i];
    return operands;
}

template <class Bits>
oc_status write_expression(oc_context *context, const oc_formula &of, const oc_view *out)
{
    evaluate<Bits> general = operation_for<Bits>(of, out);
    switch (of.expression) {
#define WRITE(name, ...)                                                                           \
    case OC_EXPRESSION_##name:                                                                     \
        return map(context, operands_of(of, out, 0),                                               \
                   formula<Bits, OC_EXPRESSION_##name>{general.constants}, general);
        OC_EXPRESSIONS(WRITE)
    default:
        __builtin_unreachable();
    }
}

oc_status write_formula(oc_context *context, const oc_formula &of, const oc_view *out)
{
    if (of.step_count > 0)
        return oc_cuda_cast(context, &of, out);
    if (of.expression == OC_EXPRESSION_zero || of.expression == OC_EXPRESSION_copy)
        return oc_cuda_copy(context, of.inputs[0], out);
    return with_bits(of.inputs[0]->dtype->width,
                     [&](auto zero) { return write_expression<decltype(zero)>(context, of, out); });
}

/* A gradient has stride 0 on the axes to sum over, so it serves as a view of dout's shape. */
oc_status write_gradients(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    oc_formula terms[OC_MOST_GRADIENTS];
    summation sums[OC_MOST_GRADIENTS];
    bool is_sum[OC_MOST_GRADIENTS];
    for (int i = 0; i < call->gradient_count; i++) {
        const oc_view *gradient = &call->gradients[i];
        terms[i] = call->out.count > 0 ? oc_formula_of_terms(call, i) : oc_formula{};
        is_sum[i] = terms[i].inputs[0] && gradient->count != call->out.count;
        if (is_sum[i])
            OC_TRY(sums[i].prepare(context, scratch, operands_of(terms[i], gradient, 1), 0));
    }
    for (int i = call->gradient_count - 1; i >= 0; i--) {
        const oc_view *gradient = &call->gradients[i];
        auto add_up = [&](auto format) {
            using bits = typename decltype(format)::bits;
            return sums[i].run(context, format, operation_for<bits, true>(terms[i], gradient));
        };
        OC_TRY(is_sum[i] ? with_format(gradient->dtype, add_up)
                         : write_formula(context, terms[i], gradient));
    }
    return OC_OK;
}

} // namespace

oc_status oc_cuda_copy(oc_context *context, const oc_view *from, const oc_view *to)
{
    if (from && from->data == to->data)
        return OC_OK; /* Such views are one, or the input would have been staged. */
    return with_bits(to->dtype->width, [&](auto zero) {
        using bits = decltype(zero);
        return map(context, following(0, to, from), formula<bits, OC_EXPRESSION_copy>{},
                   copy_elements<bits>{});
    });
}

oc_status oc_cuda_zero(oc_context *context, const oc_view *out)
{
    return oc_cuda_copy(context, nullptr, out);
}

oc_status oc_cuda_elementwise(oc_context *context, const oc_call *call, oc_cuda_scratch *scratch)
{
    return call->form == OC_FORM_GRADIENT
               ? write_gradients(context, call, scratch)
               : write_formula(context, oc_formula_of_result(call), &call->out);
}
