#include "operations/rules.h"

const operation_family where_operation = {
    .rules = {&oc_where_signature,
              .clauses = STATEMENTS({"form=gradient", "where.grad", LEVEL_CORE},
                                    {"", "where.select", LEVEL_CORE}),
              .relies = STATEMENTS(KEEPS_PAYLOAD("x"), KEEPS_PAYLOAD("y"), KEEPS_SUBNORMAL_DOUT,
                                   STORES_NUMBER("y"),
                                   {"dtype=bfloat16&y=number", "index_fill.convert", LEVEL_STRICT}),
              .unchanging = STATEMENTS(MAY_EQUAL_X("y")),
              .twists = TWISTS({"y", TWIST_SHAPE, "where.broadcast", LEVEL_CORE},
                               {"condition", TWIST_SHAPE, "where.broadcast", LEVEL_CORE},
                               {"condition", TWIST_DTYPE, "where.forms", LEVEL_STRICT},
                               {"y", TWIST_DTYPE, "where.forms", LEVEL_STRICT},
                               {"y", TWIST_RANGE, "index_fill.convert", LEVEL_STRICT}, BAD_DOUT)},
    .python =
        PYTHON("def where(condition, x, y):\n"
               "    return np.where(condition, x, y)\n",
               NULL,
               PYTHON_SUM
               "def where_grad(condition, x, y, dout):\n"
               "    zero = np.zeros_like(dout)\n"
               "    dx, dy = np.where(condition, dout, zero), np.where(condition, zero, dout)\n"
               "    return sum_to(dx, x), sum_to(dy, y) if isinstance(y, np.ndarray) else None\n"),
    .workloads = WORKLOADS(DENSE_WORKLOADS("where"),
                           {"where", "number", build_standard, "float32", .parameters = {NUMBER}},
                           MODEL_WORKLOAD("where", "causal", build_causal_mask),
                           DENSE_WORKLOAD("where_grad", "float32")),
};

const operation_family masked_fill_operation = {
    .rules = {&oc_masked_fill_signature,
              .clauses = STATEMENTS({"form=gradient", "masked_fill.grad", LEVEL_CORE},
                                    {"", "masked_fill.select", LEVEL_CORE}),
              .relies = STATEMENTS(
                  KEEPS_PAYLOAD("x"), KEEPS_PAYLOAD("value"), KEEPS_SUBNORMAL_DOUT,
                  STORES_NUMBER("value"), {"value.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                  {"dtype=bfloat16&value=number", "index_fill.convert", LEVEL_STRICT}),
              .unchanging = STATEMENTS(MAY_EQUAL_X("value")),
              .twists =
                  TWISTS({"mask", TWIST_SHAPE, "masked_fill.forms", LEVEL_STRICT},
                         {"mask", TWIST_DTYPE, "masked_fill.forms", LEVEL_STRICT},
                         {"value", TWIST_RANK, "masked_fill.forms", LEVEL_STRICT},
                         {"value", TWIST_DTYPE, "index_fill.convert", LEVEL_STRICT},
                         {"value", TWIST_RANGE, "index_fill.convert", LEVEL_STRICT}, BAD_DOUT)},
    .python = PYTHON("def masked_fill(x, mask, value):\n"
                     "    return np.where(mask, value, x)\n",
                     "def masked_fill_(x, mask, value):\n"
                     "    np.copyto(x, value, where=mask)\n",
                     "def masked_fill_grad(x, mask, value, dout):\n"
                     "    zero = np.zeros_like(dout)\n"
                     "    dvalue = np.where(mask, dout, zero).sum()\n"
                     "    return np.where(mask, zero, dout), dvalue if isinstance(value, "
                     "np.ndarray) else None\n"),
    .workloads =
        WORKLOADS(DENSE_WORKLOADS("masked_fill"),
                  {"masked_fill", "row-broadcast", build_standard, "float32", .parameters = {ROW}},
                  MODEL_WORKLOAD("masked_fill", "causal", build_causal_mask),
                  CHAINED_WORKLOAD("masked_fill"), DENSE_WORKLOAD("masked_fill_", "float32"),
                  MODEL_WORKLOAD("masked_fill_", "causal", build_causal_mask),
                  DENSE_WORKLOAD("masked_fill_grad", "float32"),
                  MODEL_WORKLOAD("masked_fill_grad", "causal", build_causal_mask)),
};
