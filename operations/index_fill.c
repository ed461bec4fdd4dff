#include "operations/rules.h"

#include <stdlib.h>

static const char *const python[] = {
    "def index_fill(x, axis, index, value):\n"
    "    out = x.copy()\n"
    "    np.moveaxis(out, axis, 0)[index, ...] = value\n"
    "    return out\n",
    "def index_fill_(x, axis, index, value):\n"
    "    np.moveaxis(x, axis, 0)[index, ...] = value\n",
    "def index_fill_grad(x, axis, index, value, dout):\n"
    "    filled = np.zeros(x.shape, bool)\n"
    "    np.moveaxis(filled, axis, 0)[index, ...] = True\n"
    "    dvalue = dout[filled].sum() if isinstance(value, np.ndarray) else None\n"
    "    return np.where(filled, np.zeros_like(dout), dout), dvalue\n",
};

enum {
    FIRST,
    MIDDLE,
    LAST,
};

/* A line that is filled whole is only written. In place, one that is not touched costs nothing. */
static traffic fill_traffic(view x, int axis, const uint64_t *index, int64_t count, bool in_place)
{
    bool *selected = allocate((size_t)x.shape[axis], sizeof *selected);
    for (int64_t i = 0; i < count; i++)
        selected[index[i]] = true;
    int64_t per_line = LINE_BYTES / x.type->width, period = x.shape[axis] * x.strides[axis];
    int64_t step = smaller(per_line, x.strides[axis]), whole = 0, partly = 0;
    for (int64_t start = 0; start < period; start += per_line) {
        int64_t filled = 0;
        for (int64_t i = start; i < start + per_line; i += step)
            filled += selected[i / x.strides[axis]] ? step : 0;
        *(filled == per_line ? &whole : &partly) += filled ? LINE_BYTES * (x.count / period) : 0;
    }
    free(selected);
    return in_place ? (traffic){0, whole, partly}
                    : (traffic){traffic_of(x) - whole, traffic_of(x), 0};
}

static traffic build(builder *b, const workload *w, int64_t bytes)
{
    const element_type *type = element_type_named(w->dtype);
    int place = w->parameters[0], rank = place == MIDDLE ? 3 : 2, axis = place != FIRST;
    int64_t shape[3];
    workload_matrix(type, bytes, shape);
    if (place == MIDDLE) {
        int64_t rest[2];
        workload_matrix(type, shape[0] * type->width, rest);
        shape[0] = rest[0];
        shape[2] = rest[1];
    }
    view x = workload_tensor(b, type, rank, shape, SMALL_VALUES);

    /* In place, the calls on a large tensor take turns to go over all of it. */
    bool in_place = equal(w->operation, "index_fill_");
    int64_t length = shape[axis], count = larger(1, length * w->parameters[1] / 100);
    int64_t turns = in_place && bytes >= LARGE_BYTES ? length / count : 1;
    uint64_t *order = counting_up(length), state = 0;
    draw_distinct(order, length, turns * count, &state);
    view index = reshaped(
        builder_buffer(b, element_type_named("int64"), turns * count, order, turns * count), 1,
        &count);
    traffic t = fill_traffic(x, axis, order, count, in_place);
    t.read += traffic_of(index);
    free(order);
    builder_tensor(b, "x", x);
    builder_int(b, "axis", axis);
    builder_tensor(b, "index", index);
    builder_take_turns(b, turns);

    if (equal(w->operation, "index_fill_grad")) {
        builder_tensor(b, "value", workload_tensor(b, type, 0, NULL, SMALL_VALUES));
        builder_tensor(b, "dout", workload_tensor(b, type, rank, shape, SMALL_TERMS));
        builder_output(b, "dx", builder_blank(b, type, rank, shape), RULE_VALUE);
        builder_output(b, "dvalue", builder_blank(b, type, 0, NULL), RULE_VALUE);
        return (traffic){traffic_of(x) + traffic_of(index), traffic_of(x), 0};
    }
    if (type->fraction_bits)
        builder_float(b, "value", 99);
    else
        builder_int(b, "value", 99);
    builder_output(b, "out", in_place ? x : builder_blank(b, type, rank, shape), RULE_BITS);
    return t;
}

static const workload workloads[] = {
    {"index_fill", "first-axis-1pc-float32", build, "float32", .parameters = {FIRST, 1}},
    {"index_fill", "first-axis-25pc-float32", build, "float32", .parameters = {FIRST, 25}},
    {"index_fill", "first-axis-90pc-float32", build, "float32", .parameters = {FIRST, 90}},
    {"index_fill", "middle-axis-1pc-float32", build, "float32", .parameters = {MIDDLE, 1}},
    {"index_fill", "middle-axis-25pc-float32", build, "float32", .parameters = {MIDDLE, 25}},
    {"index_fill", "middle-axis-90pc-float32", build, "float32", .parameters = {MIDDLE, 90}},
    {"index_fill", "last-axis-1pc-float32", build, "float32", .parameters = {LAST, 1}},
    {"index_fill", "last-axis-25pc-float32", build, "float32", .parameters = {LAST, 25},
     .swept = true},
    {"index_fill", "last-axis-90pc-float32", build, "float32", .parameters = {LAST, 90}},
    {"index_fill", "first-axis-25pc-float16", build, "float16", .parameters = {FIRST, 25}},
    {"index_fill", "middle-axis-25pc-float16", build, "float16", .parameters = {MIDDLE, 25}},
    {"index_fill", "last-axis-25pc-float16", build, "float16", .parameters = {LAST, 25}},
    {"index_fill", "first-axis-25pc-int8", build, "int8", .parameters = {FIRST, 25}},
    {"index_fill", "middle-axis-25pc-int8", build, "int8", .parameters = {MIDDLE, 25}},
    {"index_fill", "last-axis-25pc-int8", build, "int8", .parameters = {LAST, 25}},
    {"index_fill_", "first-axis-1pc-float32", build, "float32", .parameters = {FIRST, 1}},
    {"index_fill_", "first-axis-25pc-float32", build, "float32", .parameters = {FIRST, 25}},
    {"index_fill_", "first-axis-90pc-float32", build, "float32", .parameters = {FIRST, 90}},
    {"index_fill_", "middle-axis-1pc-float32", build, "float32", .parameters = {MIDDLE, 1}},
    {"index_fill_", "middle-axis-25pc-float32", build, "float32", .parameters = {MIDDLE, 25}},
    {"index_fill_", "middle-axis-90pc-float32", build, "float32", .parameters = {MIDDLE, 90}},
    {"index_fill_", "last-axis-1pc-float32", build, "float32", .parameters = {LAST, 1}},
    {"index_fill_", "last-axis-25pc-float32", build, "float32", .parameters = {LAST, 25}},
    {"index_fill_", "last-axis-90pc-float32", build, "float32", .parameters = {LAST, 90}},
    {"index_fill_", "first-axis-25pc-float16", build, "float16", .parameters = {FIRST, 25}},
    {"index_fill_", "middle-axis-25pc-float16", build, "float16", .parameters = {MIDDLE, 25}},
    {"index_fill_", "last-axis-25pc-float16", build, "float16", .parameters = {LAST, 25}},
    {"index_fill_", "first-axis-25pc-int8", build, "int8", .parameters = {FIRST, 25}},
    {"index_fill_", "middle-axis-25pc-int8", build, "int8", .parameters = {MIDDLE, 25}},
    {"index_fill_", "last-axis-25pc-int8", build, "int8", .parameters = {LAST, 25}},
    {"index_fill_grad", "first-axis-25pc-float32", build, "float32", .parameters = {FIRST, 25}},
    {"index_fill_grad", "middle-axis-25pc-float32", build, "float32", .parameters = {MIDDLE, 25}},
    {"index_fill_grad", "last-axis-25pc-float32", build, "float32", .parameters = {LAST, 25}},
    {0},
};

const operation_family index_fill_operation = {
    .rules =
        {
            &oc_index_fill_signature,
            .clauses =
                STATEMENTS({"form=gradient&value=tensor", "index_fill.grad-value", LEVEL_CORE},
                           {"form=gradient", "index_fill.grad", LEVEL_CORE},
                           {"", "index_fill.select", LEVEL_CORE}),
            .relies = STATEMENTS(
                {"index.dtype=int32", "index_fill.forms", LEVEL_RFC},
                {"axis.kind=tensor", "index_fill.forms", LEVEL_RFC},
                {"index=list", "index_fill.forms", LEVEL_RFC},
                {"form!=gradient&value=tensor", "index_fill.forms", LEVEL_RFC},
                {"dtype!=" FLOAT_DTYPES "&value.type=float", "index_fill.forms", LEVEL_RFC},
                {"dtype=bool," FLOAT_DTYPES "&value.type=int", "index_fill.forms", LEVEL_RFC},
                {"dtype!=bool&value.type=bool", "index_fill.forms", LEVEL_RFC},
                {"form!=gradient&x.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"form!=gradient&value.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"dout.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"form!=gradient&x.values=payload", "index_fill.edge", LEVEL_STRICT},
                {"dout.values=payload", "index_fill.edge", LEVEL_STRICT},
                {"value.values=nan,payload", "index_fill.convert", LEVEL_STRICT}),
            .unchanging =
                STATEMENTS({.when = "dtype!=" FLOAT_DTYPES "&x.values=zero&value.values=zero"},
                           {.when = "x.values=lowest&value.values=lowest"},
                           {.when = "x.values=zero&value.type=int,bool"},
                           {.when = "dtype=uint8&x.values=extreme&value.values=extreme"}),
            .twists = TWISTS({"axis", TWIST_RANGE, "index_fill.axis", LEVEL_CORE},
                             {"index", TWIST_RANGE, "index_fill.bounds", LEVEL_RFC},
                             {"index", TWIST_RANK, "index_fill.forms", LEVEL_RFC},
                             {"value", TWIST_RANGE, "index_fill.convert", LEVEL_STRICT},
                             {"value", TWIST_DTYPE, "index_fill.convert", LEVEL_STRICT},
                             {"dout", TWIST_SHAPE, "grad.argument", LEVEL_STRICT},
                             {"dout", TWIST_BITS, "index_fill.edge", LEVEL_STRICT}),
            .wrapping_clause = "index_fill.wraps",
        },
    .python = python,
    .workloads = workloads,
};
