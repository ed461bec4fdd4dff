/* Faults in the operations that round. Some show that no bound is so loose that an empty answer
 * passes. Others imitate fast devices, and show that no core bound is too tight for those. */
#include "suites/mutants/mutation.h"

#include <math.h>

/* Empty answers */

static uint64_t zero(const site *s)
{
    (void)s;
    return 0;
}

static uint64_t copy_of_x(const site *s)
{
    int64_t count = count_of(s->call->x);
    return count ? load(s->call->x, s->position % count) : s->right;
}

/* Sums without their last term */

static int64_t length_from(const DLTensor *t, int axis)
{
    int64_t length = 1;
    for (; axis < t->ndim; axis++)
        length *= t->shape[axis];
    return length;
}

/* Whether a row-major position is the last along the axes from `first` up to `end`. */
static bool is_last(const DLTensor *t, int64_t position, int first, int end)
{
    return position % length_from(t, first) >= length_from(t, first) - length_from(t, end);
}

static void replace_last(mutation *m, DLTensor *t, int first, int end, double value)
{
    detach(m, t);
    for (int64_t i = 0, count = count_of(t); i < count; i++)
        if (is_last(t, i, first, end))
            store(t, i, from_double(m->dtype, value));
}

/* The axis of x that is summed over, or -1 unless there is just one. */
static int summed_axis(const mutation *m)
{
    int rank = m->x->ndim;
    int64_t axis = m->y ? -1 : m->arguments[AXIS].integer;
    bool is_one = m->y || m->arguments[AXIS].kind == OC_PORT_INT;
    return is_one && axis >= -rank && axis < rank ? (int)(axis + rank) % rank : -1;
}

static bool sums_over_n(const mutation *m)
{
    return summed_axis(m) >= 0 && m->x->shape[summed_axis(m)] > m->n;
}

static oc_port_result skip_last_term(mutation *m)
{
    replace_last(m, m->x, summed_axis(m), summed_axis(m) + 1, 0);
    return correct(m);
}

static oc_port_result shorten_axis(mutation *m)
{
    m->x->shape[summed_axis(m)]--;
    return correct(m);
}

static const DLTensor *output_to_notes(oc_port_call *call, int position, DLDataType dtype, int rank,
                                       const int64_t *shape)
{
    (void)position, (void)dtype, (void)rank, (void)shape;
    return ((mutation *)call)->notes;
}

/* For a result of x's shape. The last of each line stays right, so only the sum is at fault. */
static oc_port_result scale_without_last_term(mutation *m)
{
    int axis = summed_axis(m);
    int64_t strides[OC_MAX_RANK];
    DLTensor right = *m->x;
    right.strides = memcpy(strides, right.strides, (size_t)right.ndim * sizeof *strides);
    detach(m, &right);
    mutation aside = *m;
    aside.notes = &right;
    aside.call.output = output_to_notes;
    correct(&aside);

    replace_last(m, m->x, axis, axis + 1, m->y ? 0 : -INFINITY);
    oc_port_result result = correct(m);
    for (int64_t i = 0; result == OC_PORT_OK && i < count_of(&right); i++)
        if (is_last(&right, i, axis, axis + 1))
            store(m->results[0], i, load(&right, i));
    return result;
}

static oc_port_result skip_last_tap(mutation *m)
{
    replace_last(m, m->y, 1, m->y->ndim, 0);
    return correct(m);
}

static oc_port_result skip_last_pixel(mutation *m)
{
    replace_last(m, m->x, 2, m->x->ndim, equal(m->call.operation, "max_pool2d") ? -INFINITY : 0);
    return correct(m);
}

static oc_port_result skip_last_key(mutation *m)
{
    for (int i = 1; i <= 2; i++)
        m->in[i]->shape[2] -= m->in[i]->shape[2] > m->n;
    return correct(m);
}

/* Fast devices */

/* Tensor cores may truncate, which is worse than rounding. */
static uint64_t in_tf32(const mutation *m, uint64_t bits)
{
    return is_nan(m->dtype, bits) ? bits : bits >> 13 << 13;
}

static oc_port_result load_as_tf32(mutation *m)
{
    return with_inputs(m, in_tf32);
}

/* CUDA's __expf. */
static float fast_exp(float x)
{
    return exp2f(x * 1.442695041F);
}

static uint64_t by_fast_exp(const site *s)
{
    const char *name = s->call->call.operation;
    float x = (float)to_double(s->dtype, s->x);
    return from_double(s->dtype, equal(name, "exp")     ? fast_exp(x)
                                 : equal(name, "expm1") ? x == 0 ? x : fast_exp(x) - 1
                                 : equal(name, "silu")  ? x / (1 + fast_exp(-x))
                                                        : 1 / (1 + fast_exp(-x)));
}

static oc_port_result flush_both_ways(mutation *m)
{
    oc_port_result result = flush_inputs(m);
    for (int64_t i = 0; result == OC_PORT_OK && i < count_of(m->results[0]); i++)
        store(m->results[0], i, flushed(m->dtype, load(m->results[0], i)));
    return result;
}

/* Other faults */

static uint64_t in_bfloat16(const site *s)
{
    double right = to_double(s->dtype, s->right);
    const oc_dtype *narrow = &oc_dtypes[OC_BFLOAT16];
    bool is_ordinary = fabs(right) > 0x1p-10 && fabs(right) < 0x1p10;
    return is_ordinary ? from_double(s->dtype, to_double(narrow, from_double(narrow, right)))
                       : s->right;
}

static uint64_t nan_for_zero(const site *s)
{
    return s->right & ~s->sign ? s->right : oc_nan_bits(s->dtype);
}

static uint64_t nan_for_infinity(const site *s)
{
    return isinf(to_double(s->dtype, s->right)) ? oc_nan_bits(s->dtype) : s->right;
}

static uint64_t zero_for_nan(const site *s)
{
    return is_nan(s->dtype, s->right) ? 0 : s->right;
}

static uint64_t next_up(const site *s)
{
    double right = fabs(to_double(s->dtype, s->right));
    return s->right + (right > 0x1p-10 && right < 1024);
}

static oc_port_result invert_argument_n(mutation *m)
{
    m->arguments[m->n].integer = !m->arguments[m->n].integer;
    return correct(m);
}

static oc_port_result ignore_approximate(mutation *m)
{
    m->arguments[1].word = "none";
    return correct(m);
}

static oc_port_result ignore_eps(mutation *m)
{
    set_float(&m->arguments[m->call.argument_count - 1], 0);
    return correct(m);
}

static bool is_causal_with_unequal_times(const mutation *m)
{
    return m->arguments[3].integer && m->x->shape[2] != m->y->shape[2];
}

static bool drops_a_window(const mutation *m)
{
    bool drops = false;
    for (int i = 0; i < 2; i++) {
        int64_t stride = m->arguments[2].integers[i], padding = m->arguments[3].integers[i];
        int64_t end = m->x->shape[2 + i] + padding;
        drops |=
            (end + padding - m->arguments[1].integers[i] + stride - 1) / stride * stride >= end;
    }
    return drops && m->arguments[4].integer;
}

#define KEEP_ZERO "sqrt expm1 log1p tanh erf sin silu gelu "
#define OF_ONE KEEP_ZERO "rsqrt exp log cos sigmoid "
#define SOFTMAXES "softmax log_softmax "
#define NORMS "layer_norm rms_norm "
#define POOLS "max_pool2d avg_pool2d "
#define ALONG_AXIS "mean var logsumexp " SOFTMAXES
#define BOUNDED OF_ONE ALONG_AXIS NORMS POOLS "pow matmul conv2d attention "
#define WIDE (ONLY(FLOAT32) | ONLY(FLOAT64))

/* clang-format off */
#define EMPTY_OR_COARSE(name, clause, calls)                                                       \
    {name "-gives-zeros", clause, calls, FLOATS, .element = zero},                                 \
    {name "-copies-x", clause, calls, FLOATS, .element = copy_of_x},                               \
    {name "-in-bfloat16", clause, calls, WIDE, .element = in_bfloat16}
/* clang-format on */
#define OF(name) EMPTY_OR_COARSE(#name, #name ".bound", PLAIN(name))

const mutant bounded_mutants[] = {
    OF(sqrt),
    OF(rsqrt),
    OF(exp),
    OF(expm1),
    OF(log),
    OF(log1p),
    OF(tanh),
    OF(erf),
    OF(sin),
    OF(cos),
    OF(sigmoid),
    OF(silu),
    OF(gelu),
    OF(pow),
    OF(mean),
    OF(var),
    OF(conv2d),
    EMPTY_OR_COARSE("softmax", "softmax.bound", SOFTMAXES "logsumexp "),
    EMPTY_OR_COARSE("norm", "norm.bound", NORMS),
    OF(matmul),
    OF(attention),
    EMPTY_OR_COARSE("pool-maximum", "pool.maximum", "max_pool2d "),
    EMPTY_OR_COARSE("pool-average", "pool.average", "avg_pool2d "),
    {"matmul-of-integers-gives-zeros", "matmul.exact", "matmul ", INTEGERS, .element = zero},
    {"matmul-of-integers-copies-x", "matmul.exact", "matmul ", INTEGERS, .element = copy_of_x},

    {"mean-skips-last-term", "mean.bound", "mean ", FLOATS, .run = skip_last_term,
     .when = sums_over_n, .n = 1024},
    {"var-skips-last-term", "var.bound", "var ", FLOATS, .run = shorten_axis, .when = sums_over_n,
     .n = 64},
    {"logsumexp-skips-last-term", "softmax.bound", "logsumexp ", FLOATS, .run = shorten_axis,
     .when = sums_over_n, .n = 1024},
    {"softmax-skips-last-term", "softmax.bound", SOFTMAXES, FLOATS, .run = scale_without_last_term,
     .when = sums_over_n, .n = 1024},
    {"norm-skips-last-term", "norm.bound", NORMS, FLOATS, .run = scale_without_last_term,
     .when = sums_over_n, .n = 64},
    {"matmul-skips-last-term", "matmul.exact", "matmul ", FLOATS | INTEGERS, .run = skip_last_term,
     .when = sums_over_n, .n = 1024},
    {"conv2d-skips-last-term", "conv2d.exact", "conv2d ", FLOATS, .run = skip_last_tap},
    {"pool-maximum-skips-last-term", "pool.maximum", "max_pool2d ", FLOATS, .run = skip_last_pixel},
    {"pool-average-skips-last-term", "pool.average", "avg_pool2d ", FLOATS, .run = skip_last_pixel},
    {"attention-skips-last-term", "attention.bound", "attention ", FLOATS, .run = skip_last_key,
     .n = 1024},

    {"device-has-tf32", "result.accuracy", "matmul conv2d attention ", ONLY(FLOAT32),
     .run = load_as_tf32},
    {"device-has-fast-exp", "result.accuracy", "exp expm1 sigmoid silu ", ONLY(FLOAT32),
     .element = by_fast_exp},
    {"device-flushes", "result.accuracy", KEEP_ZERO "rsqrt exp log sigmoid pow max_pool2d ", FLOATS,
     .run = flush_both_ways},
    {"device-flushes-everywhere", "", BOUNDED, FLOATS, .run = flush_both_ways},

    {"bounded-strides-ignored", "tensor.layout", BOUNDED, .run = ignore_strides},
    {"bounded-tail-unwritten", "tensor.size", BOUNDED, .element = unwritten_tail, .n = 32},
    {"bounded-axis-unchecked", "tensor.axis", ALONG_AXIS, .run = hide_refusal},
    {"bounded-drops-nan", "result.nan", ALONG_AXIS NORMS POOLS "conv2d ", FLOATS, .run = drop_nans},
    {"elementary-loses-minus-zero", "elementary.special", KEEP_ZERO, FLOATS,
     .element = lose_minus_zero},
    {"elementary-never-nan", "elementary.special", OF_ONE, FLOATS, .element = zero_for_nan},
    {"gelu-never-approximate", "gelu.bound", "gelu ", ONLY(FLOAT64), .run = ignore_approximate},
    {"pow-without-infinity", "pow.special", "pow ", FLOATS, .run = drop_infinities},
    {"mean-an-ulp-off", "mean.exact", "mean ", FLOATS, .element = next_up},
    {"var-inverts-correction", "var.bound", "var ", FLOATS, .run = invert_argument_n, .n = 2},
    {"softmax-of-masked-is-nan", "softmax.masked", "softmax ", FLOATS, .element = nan_for_zero},
    {"log-softmax-of-masked-is-nan", "softmax.masked", "log_softmax ", FLOATS,
     .element = nan_for_infinity},
    {"logsumexp-subtracts-infinity", "logsumexp.infinite", "logsumexp ", FLOATS,
     .element = nan_for_infinity},
    {"norm-without-eps", "norm.zeros", NORMS, FLOATS, .run = ignore_eps},
    {"matmul-skips-zeros", "matmul.special", "matmul ", FLOATS, .element = zero_for_nan},
    {"matmul-shapes-unchecked", "matmul.shapes", "matmul ", .run = hide_refusal},
    {"pool-inverts-count-padding", "pool.average", "avg_pool2d ", FLOATS, .run = invert_argument_n,
     .n = 5},
    {"pool-an-ulp-off", "pool.exact", "avg_pool2d ", FLOATS, .element = next_up},
    {"pool-refuses-late-window", "pool.last-window", POOLS, .run = refuse, .when = drops_a_window},
    {"attention-inverts-causal", "attention.bound", "attention ", FLOATS, .run = invert_argument_n,
     .n = 3},
    {"attention-needs-equal-times", "attention.offset", "attention ", .run = refuse,
     .when = is_causal_with_unequal_times},
    {0},
};
