#include "operations/rules.h"

const operation_family signbit_operation = {
    .rules = {&oc_signbit_signature,
              .clauses = STATEMENTS({"dtype=" FLOAT_DTYPES, "signbit.float", LEVEL_CORE},
                                    {"", "signbit.integer", LEVEL_CORE})},
    .python = PYTHON("def signbit(x):\n"
                     "    return np.signbit(x)\n"),
    .workloads = WORKLOADS(DENSE_WORKLOADS("signbit")),
};

const operation_family negative_operation = {
    .rules = {&oc_negative_signature,
              .clauses = STATEMENTS({"form=gradient", "negative.grad", LEVEL_CORE},
                                    {"dtype=" FLOAT_DTYPES, "negative.sign", LEVEL_CORE},
                                    {"", "negative.integer", LEVEL_CORE}),
              .relies = STATEMENTS(KEEPS_PAYLOAD("x"), KEEPS_SUBNORMAL_DOUT),
              .twists = TWISTS(BAD_DOUT)},
    .python = PYTHON("def negative(x):\n"
                     "    return np.negative(x)\n",
                     "def negative_(x):\n"
                     "    np.negative(x, out=x)\n",
                     "def negative_grad(x, dout):\n"
                     "    return -dout\n"),
    .workloads = WORKLOADS(DENSE_WORKLOADS("negative"), CHAINED_WORKLOAD("negative"),
                           DENSE_WORKLOAD("negative_", "float32"),
                           DENSE_WORKLOAD("negative_grad", "float32")),
};

const operation_family abs_operation = {
    .rules = {&oc_abs_signature,
              .clauses = STATEMENTS({"form=gradient", "abs.grad", LEVEL_CORE},
                                    {"dtype=" FLOAT_DTYPES, "abs.sign", LEVEL_CORE},
                                    {"dtype=bool", "abs.bool", LEVEL_STRICT},
                                    {"", "abs.integer", LEVEL_CORE}),
              .relies = STATEMENTS(
                  KEEPS_PAYLOAD("x"), KEEPS_SUBNORMAL_DOUT,
                  {"dtype=bool", "abs.bool", LEVEL_STRICT},
                  {"form=gradient&x.values=zero,nan,payload", "abs.grad-edge", LEVEL_STRICT},
                  {"form=gradient&x.values=subnormal", "tensor.subnormal", LEVEL_RFC}),
              .unchanging = STATEMENTS({.when = "dtype=uint8,bool"},
                                       {.when = "dtype=" INTEGER_DTYPES "&x.values=zero,lowest"}),
              .twists = TWISTS(BAD_DOUT)},
    .python =
        PYTHON("def abs(x):\n"
               "    return np.abs(x)\n",
               "def abs_(x):\n"
               "    np.abs(x, out=x)\n",
               "def abs_grad(x, dout):\n"
               "    return np.where(x > 0, dout, np.where(x < 0, -dout, np.zeros_like(dout)))\n"),
    .workloads = WORKLOADS(DENSE_WORKLOADS("abs"), DENSE_WORKLOAD("abs_", "float32"),
                           DENSE_WORKLOAD("abs_grad", "float32")),
};
