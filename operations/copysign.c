#include "operations/binding.h"
#include "operations/workloads.h"

#define INTEGERS "dtype!=" FLOAT_DTYPES

static const signature declared = {
    .names = {"copysign", "copysign_", "copysign_grad"},
    .operands = {{"x", ROLE_DATA, .gradient = "dx"}, {"y", ROLE_DATA_OR_NUMBER, .gradient = "dy"}},
    .clauses = (const statement[]){{"form=gradient", "copysign.grad", LEVEL_CORE},
                                   {INTEGERS, "copysign.integer", LEVEL_RFC},
                                   {"", "copysign.sign", LEVEL_CORE},
                                   {0}},
    .relies =
        (const statement[]){
            {INTEGERS, "copysign.integer", LEVEL_RFC},
            {INTEGERS, "copysign.dtype", LEVEL_RFC},
            {"dtype=bfloat16&y=number", "copysign.dtype", LEVEL_RFC},
            {"y.type=bool", "copysign.bool", LEVEL_RFC},
            {"form=gradient&x.values=zero,infinite,nan,payload", "copysign.grad-edge", LEVEL_RFC},
            {"form=gradient&x.values=subnormal", "tensor.subnormal", LEVEL_RFC},
            {"form=gradient&y=tensor&y.values=subnormal", "tensor.subnormal", LEVEL_RFC},
            {"dout.values=subnormal", "tensor.subnormal", LEVEL_RFC},
            {"x.values=payload", "copysign.payload", LEVEL_STRICT},
            {"y.values=payload", "copysign.payload", LEVEL_STRICT},
            {"dout.values=payload", "copysign.grad-bits", LEVEL_STRICT},
            {"x.values=zero&dout.values=infinite,nan", "copysign.grad-bits", LEVEL_STRICT},
            {"x.values=lowest", "copysign.integer-edge", LEVEL_STRICT},
            {INTEGERS "&y=number&y.values!=ordinary", "copysign.integer-edge", LEVEL_STRICT},
            {"dtype=uint8,bool&y=number", "copysign.integer-edge", LEVEL_STRICT},
            {0}},
    .unchanging = (const statement[]){{.when = "dtype=uint8,bool"},
                                      {.when = INTEGERS "&x.values=zero,lowest"},
                                      {.when = INTEGERS "&y=tensor&y.values=zero,lowest"},
                                      {.when = "y.type=int&y.values=zero,lowest"},
                                      {.when = "y.type=bool"},
                                      {0}},
    .twists = (const twist[]){{"y", TWIST_SHAPE, "copysign.broadcast", LEVEL_CORE},
                              {"y", TWIST_DTYPE, "copysign.mixed", LEVEL_STRICT},
                              {"dout", TWIST_SHAPE, "grad.argument", LEVEL_STRICT},
                              {"dout", TWIST_BITS, "copysign.grad-bits", LEVEL_STRICT},
                              {0}},
};

static const char *const python[] = {
    "def copysign(x, y):\n"
    "    return np.copysign(x, y)\n",
    "def copysign_(x, y):\n"
    "    np.copysign(x, y, out=x)\n",
    "def copysign_grad(x, y, dout):\n"
    "    terms = np.where(x == 0, 0, dout * (np.copysign(x, y) / x))\n"
    "    shape = (1,) * (terms.ndim - x.ndim) + x.shape\n"
    "    dx = terms.sum(tuple(axis for axis, n in enumerate(shape) if n == 1))\n"
    "    return dx.reshape(x.shape), np.zeros_like(y) if isinstance(y, np.ndarray) else None\n",
};

/* Binding */

static int run(void *context, oc_port_call *call)
{
    const DLTensor *x = tensor_argument(call, 0);
    oc_operand y = operand_argument(call, 1);
    if (equal(call->operation, "copysign")) {
        int rank;
        int64_t shape[OC_MAX_RANK];
        oc_status status = oc_broadcast_shape(context, x, y, &rank, shape);
        return status != OC_OK
                   ? status
                   : oc_copysign(context, x, y, call->output(call, 0, x->dtype, rank, shape));
    }
    if (equal(call->operation, "copysign_"))
        return oc_copysign_inplace(context, x, y);
    return oc_copysign_grad(context, x, y, tensor_argument(call, 2), output_like(call, 0, x),
                            output_like(call, 1, tensor_argument(call, 1)));
}

/* Benchmark */

enum {
    DENSE,
    NUMBER,
    ROW,
    COLUMN,
    SHORT_ROWS,
    TRANSPOSED,
    STRIDE_2,
    MISALIGNED,
    SCALAR,
};

/* A view that leaves out the first `skip` elements of its buffer, and takes every `step`-th. */
static view line(builder *b, const element_type *type, int64_t count, int64_t skip, int64_t step)
{
    view v = workload_tensor(b, type, 1, &(int64_t){skip + count * step}, SMALL_VALUES);
    v.count = v.shape[0] = count;
    v.offset = skip;
    v.strides[0] = step;
    return v;
}

static view operand(builder *b, const element_type *type, int kind, const int64_t shape[2])
{
    int rank = kind == SCALAR ? 0 : kind == ROW || kind == SHORT_ROWS ? 1 : 2;
    view v = workload_tensor(
        b, type, rank, rank == 1 ? &shape[1] : (int64_t[]){shape[0], kind == COLUMN ? 1 : shape[1]},
        SMALL_VALUES);
    return kind == TRANSPOSED ? transposed(v) : v;
}

static int64_t build_forward(builder *b, const workload *w, int64_t bytes)
{
    const element_type *type = element_type_named(w->dtype);
    int kind = w->parameters[0];
    int64_t shape[2], count = bytes / type->width;
    workload_matrix(type, bytes, shape);
    if (kind == SHORT_ROWS)
        shape[0] = count / (shape[1] = 4);
    view x = kind == STRIDE_2     ? line(b, type, count, 0, 2)
             : kind == MISALIGNED ? line(b, type, count - 1, 1, 1)
                                  : operand(b, type, DENSE, shape);
    builder_tensor(b, "x", x);

    int64_t traffic = traffic_of(x);
    if (kind == NUMBER) {
        builder_float(b, "y", -1);
    } else {
        view y = kind == STRIDE_2     ? line(b, type, count, 0, 2)
                 : kind == MISALIGNED ? line(b, type, count - 1, 3, 1)
                                      : operand(b, type, kind, shape);
        builder_tensor(b, "y", y);
        traffic += traffic_of(y);
    }
    view out = equal(w->operation, "copysign_") ? x : builder_blank(b, type, x.rank, x.shape);
    builder_output(b, "out", out, RULE_BITS);
    return traffic + traffic_of(out);
}

static int64_t build_gradient(builder *b, const workload *w, int64_t bytes)
{
    const element_type *type = element_type_named(w->dtype);
    int64_t shape[2];
    workload_matrix(type, bytes, shape);
    view x = operand(b, type, w->parameters[0], shape), y = operand(b, type, DENSE, shape);
    builder_tensor(b, "x", x);
    builder_tensor(b, "y", y);
    builder_tensor(b, "dout", workload_tensor(b, type, 2, shape, EXACT_TERMS));
    builder_output(b, "dx", builder_blank(b, type, x.rank, x.shape), RULE_VALUE);
    builder_output(b, "dy", builder_blank(b, type, 2, shape), RULE_VALUE);
    return 2 * traffic_of(x) + 3 * traffic_of(y);
}

static const workload workloads[] = {
    {"copysign", "dense-float32", build_forward, "float32", {DENSE}, true},
    {"copysign", "dense-float16", build_forward, "float16", {DENSE}, false},
    {"copysign", "dense-bfloat16", build_forward, "bfloat16", {DENSE}, false},
    {"copysign", "dense-float64", build_forward, "float64", {DENSE}, false},
    {"copysign", "dense-int8", build_forward, "int8", {DENSE}, false},
    {"copysign", "dense-int32", build_forward, "int32", {DENSE}, false},
    {"copysign_", "dense-float32", build_forward, "float32", {DENSE}, false},
    {"copysign", "number", build_forward, "float32", {NUMBER}, false},
    {"copysign", "row-broadcast", build_forward, "float32", {ROW}, false},
    {"copysign", "column-broadcast", build_forward, "float32", {COLUMN}, false},
    {"copysign", "rows-of-4", build_forward, "float32", {SHORT_ROWS}, false},
    {"copysign", "y-transposed", build_forward, "float32", {TRANSPOSED}, false},
    {"copysign", "stride-2", build_forward, "float32", {STRIDE_2}, false},
    {"copysign", "misaligned-odd", build_forward, "float32", {MISALIGNED}, false},
    {"copysign_grad", "dense-float32", build_gradient, "float32", {DENSE}, true},
    {"copysign_grad", "sum-first-axis", build_gradient, "float32", {ROW}, false},
    {"copysign_grad", "sum-last-axis", build_gradient, "float32", {COLUMN}, false},
    {"copysign_grad", "sum-all", build_gradient, "float32", {SCALAR}, false},
    {0},
};

const operation_family copysign_operation = {&declared, python, workloads, run};
