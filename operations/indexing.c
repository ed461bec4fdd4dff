#include "operations/rules.h"

/* clang-format off */
#define INDEXING_RELIES                                                                            \
    KEEPS_PAYLOAD("x"), KEEPS_SUBNORMAL_DOUT,                                                      \
    {"index.sign!=positive", "index.negative", LEVEL_RFC}

#define INDEXING_TWISTS                                                                            \
    {"axis", TWIST_RANGE, "index.axis", LEVEL_CORE},                                               \
    {"index", TWIST_RANGE, "index.bounds", LEVEL_STRICT}, BAD_DOUT

#define AXIS_WORKLOADS(name)                                                                       \
    {name, "first-axis", build_standard, "float32", .parameters = {FIRST_AXIS}},                   \
    {name, "last-axis", build_standard, "float32", .parameters = {LAST_AXIS}}
/* clang-format on */

const operation_family index_select_operation = {
    .rules = {&oc_index_select_signature,
              .clauses = STATEMENTS({"form=gradient", "index_select.grad", LEVEL_CORE},
                                    {"", "index_select.select", LEVEL_CORE}),
              .relies = STATEMENTS(INDEXING_RELIES),
              .twists =
                  TWISTS(INDEXING_TWISTS, {"index", TWIST_RANK, "index.forms", LEVEL_STRICT})},
    .python = PYTHON("def index_select(x, axis, index):\n"
                     "    return np.take(x, index, axis)\n",
                     NULL,
                     "def index_select_grad(x, axis, index, dout):\n"
                     "    dx = np.zeros_like(x)\n"
                     "    np.add.at(np.moveaxis(dx, axis, 0), index, np.moveaxis(dout, axis, 0))\n"
                     "    return dx\n"),
    .workloads = WORKLOADS(AXIS_WORKLOADS("index_select"), AXIS_WORKLOADS("index_select_grad"),
                           MODEL_WORKLOAD("index_select", "embedding", build_embedding),
                           MODEL_WORKLOAD("index_select_grad", "embedding", build_embedding)),
};

const operation_family gather_operation = {
    .rules = {&oc_gather_signature,
              .clauses = STATEMENTS({"form=gradient", "gather.grad", LEVEL_CORE},
                                    {"", "gather.select", LEVEL_CORE}),
              .relies = STATEMENTS(INDEXING_RELIES), .twists = TWISTS(INDEXING_TWISTS)},
    .python = PYTHON("def gather(x, axis, index):\n"
                     "    return np.take_along_axis(x, index, axis)\n",
                     NULL,
                     "def gather_grad(x, axis, index, dout):\n"
                     "    dx, places = np.zeros_like(x), list(np.indices(index.shape))\n"
                     "    places[axis] = index\n"
                     "    np.add.at(dx, tuple(places), dout)\n"
                     "    return dx\n"),
    .workloads = WORKLOADS(AXIS_WORKLOADS("gather"), AXIS_WORKLOADS("gather_grad"),
                           MODEL_WORKLOAD("gather", "logits", build_logits),
                           MODEL_WORKLOAD("gather_grad", "logits", build_logits)),
};

const operation_family scatter_operation = {
    .rules = {&oc_scatter_signature,
              .clauses = STATEMENTS({"form=gradient", "scatter.grad", LEVEL_CORE},
                                    {"", "scatter.select", LEVEL_CORE}),
              .relies =
                  STATEMENTS(INDEXING_RELIES, KEEPS_PAYLOAD("src"), STORES_NUMBER("src"),
                             {"index.repeats!=none&src=tensor", "scatter.last", LEVEL_STRICT},
                             {"index.repeats!=none&form=gradient", "scatter.last", LEVEL_STRICT}),
              .unchanging = STATEMENTS(MAY_EQUAL_X("src")),
              .twists = TWISTS(INDEXING_TWISTS, {"src", TWIST_SHAPE, "index.forms", LEVEL_STRICT},
                               {"src", TWIST_DTYPE, "index.forms", LEVEL_STRICT},
                               {"src", TWIST_RANGE, "index_fill.convert", LEVEL_STRICT})},
    .python = PYTHON("def scatter(x, axis, index, src):\n"
                     "    out = x.copy()\n"
                     "    np.put_along_axis(out, index, src, axis)\n"
                     "    return out\n",
                     "def scatter_(x, axis, index, src):\n"
                     "    np.put_along_axis(x, index, src, axis)\n",
                     "def scatter_grad(x, axis, index, src, dout):\n"
                     "    last, own = np.full(x.shape, -1), np.indices(index.shape)[axis]\n"
                     "    np.put_along_axis(last, index, own, axis)\n"
                     "    dsrc = np.take_along_axis(dout, index, axis)\n"
                     "    dsrc[np.take_along_axis(last, index, axis) != own] = 0\n"
                     "    dx = np.where(last < 0, dout, np.zeros_like(dout))\n"
                     "    return dx, dsrc if isinstance(src, np.ndarray) else None\n"),
    .workloads = WORKLOADS(
        AXIS_WORKLOADS("scatter"), MODEL_WORKLOAD("scatter", "top-k", build_top_k),
        {"scatter_", "last-axis", build_standard, "float32", .parameters = {LAST_AXIS}},
        {"scatter_grad", "last-axis", build_standard, "float32", .parameters = {LAST_AXIS}}),
};
