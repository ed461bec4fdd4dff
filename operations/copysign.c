#include "harness/fuzz/fuzzer.h"
#include "operations/binding.h"
#include "operations/workloads.h"

#include <math.h>

static const char *const names[] = {"copysign", "copysign_", "copysign_grad", NULL};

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

/* Fuzzing */

/* Drops leading axes and shrinks others to 1. From the level `unfit` on, it now and then makes one
 * too long. Returns the rank. */
static int fuzz_operand_shape(fuzzer *f, clause_level unfit, int rank, const int64_t full[],
                              int64_t shape[])
{
    int dropped = fuzz_rarely(f, 4, LEVEL_CORE) ? (int)fuzz_below(f, rank + 1) : 0;
    for (int axis = dropped; axis < rank; axis++)
        shape[axis - dropped] =
            fuzz_rarely(f, 5, LEVEL_CORE) ? 1 : full[axis] + fuzz_rarely(f, 80, unfit);
    return rank - dropped;
}

static void fuzz_number(builder *b, fuzzer *f, const element_type *type)
{
    static const double numbers[] = {1, -1, 0.0, -0.0, -1e-300, 200, -INFINITY, NAN, -NAN};
    bool may_be_uncastable = type->fraction_bits || f->level == LEVEL_STRICT;
    if (may_be_uncastable && fuzz_below(f, 4) > 0)
        builder_float(b, "y", numbers[fuzz_below(f, COUNT_OF(numbers))]);
    else
        builder_int(b, "y", fuzz_below(f, 2) - (may_be_uncastable || type->code == kDLInt));
}

/* The shape of the result, or of something like it if x and y do not broadcast. */
static view broadcast(view x, view y)
{
    view result = x.rank > y.rank ? x : y, other = x.rank > y.rank ? y : x;
    for (int axis = 0; axis < other.rank; axis++) {
        int64_t *length = &result.shape[axis + result.rank - other.rank];
        *length = *length == 1 ? other.shape[axis] : *length;
    }
    result.type = x.type;
    return reshaped(result, result.rank, result.shape);
}

static void fuzz_gradient(builder *b, fuzzer *f, view x, const view *y, fuzz_values values)
{
    view result = y ? broadcast(x, *y) : x;
    bool summed = result.count != x.count;
    if (result.rank > 0 && fuzz_rarely(f, 40, LEVEL_STRICT))
        result.shape[0]++;
    builder_tensor(
        b, "dout",
        fuzz_tensor(b, f, x.type, result.rank, result.shape, summed ? FUZZ_SPARSE : values, false));
    fuzz_output(b, f, "dx", x, f->level == LEVEL_STRICT && !summed ? RULE_BITS : RULE_VALUE);
    if (y)
        fuzz_output(b, f, "dy", *y, RULE_VALUE);
}

static void fuzz(builder *b, fuzzer *f)
{
    bool in_place = equal(b->operation, "copysign_"),
         gradient = equal(b->operation, "copysign_grad");
    const element_type *type =
        gradient || f->level == LEVEL_CORE ? fuzz_float_type(f) : fuzz_any_type(f);
    fuzz_values values = FUZZ_EXTREMES | (f->level == LEVEL_STRICT ? FUZZ_ANY_BITS : 0) |
                         (!gradient || f->level > LEVEL_CORE ? FUZZ_SUBNORMALS : 0);
    fuzz_values x_values =
        values | (gradient && f->level == LEVEL_CORE ? FUZZ_NO_ZERO : FUZZ_SPECIALS);
    clause_level unfit = gradient ? LEVEL_STRICT : LEVEL_CORE;
    int64_t full[MAX_RANK], shape[MAX_RANK];
    int rank = fuzz_shape(f, 0, full),
        x_rank = in_place ? rank : fuzz_operand_shape(f, unfit, rank, full, shape);
    view x = fuzz_tensor(b, f, type, x_rank, in_place ? full : shape, x_values, in_place), y = x;
    builder_tensor(b, "x", x);

    bool is_number = fuzz_rarely(f, 4, type->code == kDLBfloat ? LEVEL_RFC : LEVEL_CORE);
    if (is_number) {
        fuzz_number(b, f, type);
    } else {
        int y_rank = fuzz_operand_shape(f, unfit, rank, full, shape);
        y = fuzz_alias(b, f, fuzz_rarely(f, 40, LEVEL_STRICT) ? fuzz_any_type(f) : type, y_rank,
                       shape, values | FUZZ_SPECIALS);
        builder_tensor(b, "y", y);
    }
    f->clause = gradient              ? "copysign.grad"
                : type->fraction_bits ? "copysign.sign"
                                      : "copysign.integer";
    if (gradient)
        fuzz_gradient(b, f, x, is_number ? NULL : &y,
                      f->level == LEVEL_STRICT ? values | FUZZ_SPECIALS : values);
    else
        fuzz_output(b, f, "out", in_place ? x : broadcast(x, y),
                    f->level == LEVEL_STRICT ? RULE_BITS : RULE_SIGNED);
}

const operation_family copysign_operation = {names, python, workloads, fuzz, run};
