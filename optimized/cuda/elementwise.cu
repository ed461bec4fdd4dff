/* The operations that have a formula, and their gradients. One kernel for each width serves them
 * all: every thread takes the same branch, and memory sets the pace. */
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

template <class Bits> struct evaluate {
    using bits = Bits;
    static constexpr int operands = 1 + OC_INPUTS;
    oc_expression chosen;
    Bits k, numbers[OC_INPUTS]; /* A number's operand reads as zeros. */
    bool has_mask, gives_bool;

    __device__ __forceinline__ pack terms(const site<Bits, operands> &at) const
    {
        using element = Bits;
        constexpr Bits SIGN = sign_bit<Bits>;
        pack as = at.load(1), bs = at.load(2), result = {};
        pack cs = has_mask ? load_narrow<uint8_t>(at, 3) : at.load(3);
        switch (chosen) {
#define EVALUATE(name, Result, Third, expression)                                                  \
    case OC_EXPRESSION_##name:                                                                     \
        OC_CUDA_UNROLL                                                                             \
        for (int lane = 0; lane < lanes<Bits>; lane++) {                                           \
            [[maybe_unused]] Bits a = get<Bits>(as, lane) | numbers[0],                            \
                                  b = get<Bits>(bs, lane) | numbers[1],                            \
                                  c = get<Bits>(cs, lane) | numbers[2];                            \
            put(result, lane, Bits(expression));                                                   \
        }                                                                                          \
        break;
            OC_EXPRESSIONS(EVALUATE)
        default:;
        }
        return result;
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

template <class Bits> struct summed : evaluate<Bits> {
    static constexpr int totals = 0;
};

template <class Bits> evaluate<Bits> operation_for(const oc_formula &formula, const oc_view *out)
{
    const oc_view *c = formula.inputs[2];
    evaluate<Bits> operation = {formula.expression,
                                Bits(formula.constant),
                                {},
                                c && c->dtype->id == OC_BOOL,
                                out->dtype->id == OC_BOOL};
    for (int i = 0; i < OC_INPUTS; i++)
        if (formula.is_number[i])
            operation.numbers[i] = Bits(number_bits(formula.inputs[i]));
    return operation;
}

oc_cuda_operands operands_of(const oc_formula &formula, const oc_view *out, int leader)
{
    oc_cuda_operands operands = following(leader, out);
    for (int i = 0; i < OC_INPUTS; i++)
        operands.views[1 + i] = formula.is_number[i] ? nullptr : formula.inputs[i];
    return operands;
}

oc_status write_formula(oc_context *context, const oc_formula &formula, const oc_view *out)
{
    if (formula.step_count > 0)
        return oc_cuda_cast(context, &formula, out);
    if (formula.expression == OC_EXPRESSION_zero || formula.expression == OC_EXPRESSION_copy)
        return oc_cuda_copy(context, formula.inputs[0], out);
    return with_bits(formula.inputs[0]->dtype->width, [&](auto zero) {
        return map(context, operands_of(formula, out, 0),
                   operation_for<decltype(zero)>(formula, out));
    });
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
            return sums[i].run(context, format,
                               summed<bits>{operation_for<bits>(terms[i], gradient)});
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
        return map(context, following(0, to, from), copy_elements<decltype(zero)>{});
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
