#include "operations/rules.h"

#define INTEGERS "dtype!=" FLOAT_DTYPES

static const char *const python[] = {
    "def copysign(x, y):\n"
    "    return np.copysign(x, y)\n",
    "def copysign_(x, y):\n"
    "    np.copysign(x, y, out=x)\n",
    PYTHON_SUM "def copysign_grad(x, y, dout):\n"
               "    dx = sum_to(np.where(x == 0, 0, dout * (np.copysign(x, y) / x)), x)\n"
               "    return dx, np.zeros_like(y) if isinstance(y, np.ndarray) else None\n",
};

static const workload workloads[] = {
    {"copysign", "dense-float32", build_standard, "float32", .parameters = {DENSE}, .swept = true},
    {"copysign", "dense-float16", build_standard, "float16", .parameters = {DENSE}},
    {"copysign", "dense-bfloat16", build_standard, "bfloat16", .parameters = {DENSE}},
    {"copysign", "dense-float64", build_standard, "float64", .parameters = {DENSE}},
    {"copysign", "dense-int8", build_standard, "int8", .parameters = {DENSE}},
    {"copysign", "dense-int32", build_standard, "int32", .parameters = {DENSE}},
    CHAINED_WORKLOAD("copysign"),
    {"copysign_", "dense-float32", build_standard, "float32", .parameters = {DENSE}},
    {"copysign", "number", build_standard, "float32", .parameters = {NUMBER}},
    {"copysign", "row-broadcast", build_standard, "float32", .parameters = {ROW}},
    {"copysign", "column-broadcast", build_standard, "float32", .parameters = {COLUMN}},
    {"copysign", "rows-of-4", build_standard, "float32", .parameters = {SHORT_ROWS}},
    {"copysign", "y-transposed", build_standard, "float32", .parameters = {TRANSPOSED_AXES}},
    {"copysign", "stride-2", build_standard, "float32", .parameters = {STRIDE_2}},
    {"copysign", "misaligned-odd", build_standard, "float32", .parameters = {MISALIGNED}},
    {"copysign_grad", "dense-float32", build_standard, "float32", .parameters = {DENSE},
     .swept = true},
    {"copysign_grad", "sum-first-axis", build_standard, "float32", .parameters = {DENSE, ROW}},
    {"copysign_grad", "sum-last-axis", build_standard, "float32", .parameters = {DENSE, COLUMN}},
    {"copysign_grad", "sum-all", build_standard, "float32", .parameters = {DENSE, SCALAR}},
    {0},
};

const operation_family copysign_operation = {
    .rules =
        {
            &oc_copysign_signature,
            .clauses = STATEMENTS({"form=gradient", "copysign.grad", LEVEL_CORE},
                                  {INTEGERS, "copysign.integer", LEVEL_RFC},
                                  {"", "copysign.sign", LEVEL_CORE}),
            .relies = STATEMENTS(
                {INTEGERS, "copysign.integer", LEVEL_RFC}, {INTEGERS, "copysign.dtype", LEVEL_RFC},
                {"dtype=bfloat16&y=number", "copysign.dtype", LEVEL_RFC},
                {"y.type=bool", "copysign.bool", LEVEL_RFC},
                {"form=gradient&x.values=zero,infinite,nan,payload", "copysign.grad-edge",
                 LEVEL_RFC},
                {"form=gradient&x.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"form=gradient&y=tensor&y.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"dout.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"x.values=payload", "copysign.payload", LEVEL_STRICT},
                {"y.values=payload", "copysign.payload", LEVEL_STRICT},
                {"dout.values=payload", "copysign.grad-bits", LEVEL_STRICT},
                {"x.values=zero&dout.values=infinite,nan", "copysign.grad-bits", LEVEL_STRICT},
                {"x.values=lowest", "copysign.integer-edge", LEVEL_STRICT},
                {INTEGERS "&y=number&y.values!=ordinary", "copysign.integer-edge", LEVEL_STRICT},
                {"dtype=uint8,bool&y=number", "copysign.integer-edge", LEVEL_STRICT}),
            .unchanging =
                STATEMENTS({.when = "dtype=uint8,bool"}, {.when = INTEGERS "&x.values=zero,lowest"},
                           {.when = INTEGERS "&y=tensor&y.values=zero,lowest"},
                           {.when = "y.type=int&y.values=zero,lowest"}, {.when = "y.type=bool"}),
            .twists = TWISTS({"y", TWIST_SHAPE, "copysign.broadcast", LEVEL_CORE},
                             {"y", TWIST_DTYPE, "copysign.mixed", LEVEL_STRICT},
                             {"dout", TWIST_SHAPE, "grad.argument", LEVEL_STRICT},
                             {"dout", TWIST_BITS, "copysign.grad-bits", LEVEL_STRICT}),
        },
    .python = python,
    .workloads = workloads,
};
