#include "harness/base/random.h"
#include "harness/fuzz/fuzzer.h"
#include "operations/binding.h"
#include "operations/workloads.h"

#include <math.h>
#include <stdlib.h>

static const char *const names[] = {"index_fill", "index_fill_", "index_fill_grad", NULL};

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

/* Binding */

static int run(void *context, oc_port_call *call)
{
    const DLTensor *x = tensor_argument(call, 0), *index = tensor_argument(call, 2);
    oc_operand axis = operand_argument(call, 1), value = operand_argument(call, 3);
    if (equal(call->operation, "index_fill"))
        return oc_index_fill(context, x, axis, index, value, output_like(call, 0, x));
    if (equal(call->operation, "index_fill_"))
        return oc_index_fill_inplace(context, x, axis, index, value);
    const DLTensor *dvalue =
        x && tensor_argument(call, 3) ? call->output(call, 1, x->dtype, 0, NULL) : NULL;
    return oc_index_fill_grad(context, x, axis, index, value, tensor_argument(call, 4),
                              output_like(call, 0, x), dvalue);
}

/* Benchmark */

enum {
    FIRST,
    MIDDLE,
    LAST,
};

/* Adds `count` distinct indices in random order, and flags them. */
static view random_index(builder *b, int64_t length, int64_t count, bool *selected)
{
    uint64_t *order = allocate((size_t)length, sizeof *order), state = 0;
    for (int64_t i = 0; i < length; i++) {
        uint64_t other = random_next(&state) % (uint64_t)(i + 1);
        order[i] = order[other];
        order[other] = (uint64_t)i;
    }
    for (int64_t i = 0; i < count; i++)
        selected[order[i]] = true;
    view index = builder_buffer(b, element_type_named("int64"), count, order, count);
    free(order);
    return index;
}

/* A line that is filled whole is only written. In place, one that is not touched costs nothing. */
static int64_t fill_traffic(view x, int axis, const bool *selected, bool in_place)
{
    int64_t per_line = LINE_BYTES / x.type->width, period = x.shape[axis] * x.strides[axis];
    int64_t step = smaller(per_line, x.strides[axis]), lines = 0;
    for (int64_t start = 0; start < period; start += per_line) {
        int64_t filled = 0;
        for (int64_t i = start; i < start + per_line; i += step)
            filled += selected[i / x.strides[axis]] ? step : 0;
        lines += filled == per_line ? 1 : filled == 0 && in_place ? 0 : 2;
    }
    return lines * LINE_BYTES * (x.count / period);
}

static int64_t build(builder *b, const workload *w, int64_t bytes)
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
    bool in_place = equal(w->operation, "index_fill_"),
         *selected = allocate((size_t)shape[axis], sizeof(bool));
    view x = workload_tensor(b, type, rank, shape, SMALL_VALUES);
    view index =
        random_index(b, shape[axis], larger(1, shape[axis] * w->parameters[1] / 100), selected);
    builder_tensor(b, "x", x);
    builder_int(b, "axis", axis);
    builder_tensor(b, "index", index);
    int64_t traffic = fill_traffic(x, axis, selected, in_place);
    free(selected);

    if (equal(w->operation, "index_fill_grad")) {
        builder_tensor(b, "value", workload_tensor(b, type, 0, NULL, SMALL_VALUES));
        builder_tensor(b, "dout", workload_tensor(b, type, rank, shape, EXACT_TERMS));
        builder_output(b, "dx", builder_blank(b, type, rank, shape), RULE_VALUE);
        builder_output(b, "dvalue", builder_blank(b, type, 0, NULL), RULE_VALUE);
        return 2 * traffic_of(x) + traffic_of(index);
    }
    if (type->fraction_bits)
        builder_float(b, "value", 99);
    else
        builder_int(b, "value", 99);
    builder_output(b, "out", in_place ? x : builder_blank(b, type, rank, shape), RULE_BITS);
    return traffic + traffic_of(index);
}

static const workload workloads[] = {
    {"index_fill", "first-axis-1pc-float32", build, "float32", {FIRST, 1}, false},
    {"index_fill", "first-axis-25pc-float32", build, "float32", {FIRST, 25}, false},
    {"index_fill", "first-axis-90pc-float32", build, "float32", {FIRST, 90}, false},
    {"index_fill", "middle-axis-1pc-float32", build, "float32", {MIDDLE, 1}, false},
    {"index_fill", "middle-axis-25pc-float32", build, "float32", {MIDDLE, 25}, false},
    {"index_fill", "middle-axis-90pc-float32", build, "float32", {MIDDLE, 90}, false},
    {"index_fill", "last-axis-1pc-float32", build, "float32", {LAST, 1}, false},
    {"index_fill", "last-axis-25pc-float32", build, "float32", {LAST, 25}, true},
    {"index_fill", "last-axis-90pc-float32", build, "float32", {LAST, 90}, false},
    {"index_fill", "first-axis-25pc-float16", build, "float16", {FIRST, 25}, false},
    {"index_fill", "middle-axis-25pc-float16", build, "float16", {MIDDLE, 25}, false},
    {"index_fill", "last-axis-25pc-float16", build, "float16", {LAST, 25}, false},
    {"index_fill", "first-axis-25pc-int8", build, "int8", {FIRST, 25}, false},
    {"index_fill", "middle-axis-25pc-int8", build, "int8", {MIDDLE, 25}, false},
    {"index_fill", "last-axis-25pc-int8", build, "int8", {LAST, 25}, false},
    {"index_fill_", "first-axis-1pc-float32", build, "float32", {FIRST, 1}, false},
    {"index_fill_", "first-axis-25pc-float32", build, "float32", {FIRST, 25}, false},
    {"index_fill_", "first-axis-90pc-float32", build, "float32", {FIRST, 90}, false},
    {"index_fill_", "middle-axis-1pc-float32", build, "float32", {MIDDLE, 1}, false},
    {"index_fill_", "middle-axis-25pc-float32", build, "float32", {MIDDLE, 25}, false},
    {"index_fill_", "middle-axis-90pc-float32", build, "float32", {MIDDLE, 90}, false},
    {"index_fill_", "last-axis-1pc-float32", build, "float32", {LAST, 1}, false},
    {"index_fill_", "last-axis-25pc-float32", build, "float32", {LAST, 25}, false},
    {"index_fill_", "last-axis-90pc-float32", build, "float32", {LAST, 90}, false},
    {"index_fill_", "first-axis-25pc-float16", build, "float16", {FIRST, 25}, false},
    {"index_fill_", "middle-axis-25pc-float16", build, "float16", {MIDDLE, 25}, false},
    {"index_fill_", "last-axis-25pc-float16", build, "float16", {LAST, 25}, false},
    {"index_fill_", "first-axis-25pc-int8", build, "int8", {FIRST, 25}, false},
    {"index_fill_", "middle-axis-25pc-int8", build, "int8", {MIDDLE, 25}, false},
    {"index_fill_", "last-axis-25pc-int8", build, "int8", {LAST, 25}, false},
    {"index_fill_grad", "first-axis-25pc-float32", build, "float32", {FIRST, 25}, false},
    {"index_fill_grad", "middle-axis-25pc-float32", build, "float32", {MIDDLE, 25}, false},
    {"index_fill_grad", "last-axis-25pc-float32", build, "float32", {LAST, 25}, false},
    {0},
};

/* Fuzzing */

static void fuzz_index(builder *b, fuzzer *f, int64_t length, clause_level unfit)
{
    const element_type *type = element_type_named(fuzz_rarely(f, 3, LEVEL_RFC) ? "int32" : "int64");
    int64_t count =
        length ? fuzz_below(f, fuzz_below(f, 3) ? smaller(length, 4) + 1 : 2 * length) : 0;
    int64_t step = 1 + fuzz_rarely(f, 6, LEVEL_CORE), stored = larger(1, count * step);
    uint64_t *bits = allocate((size_t)stored, sizeof *bits),
             state = (uint64_t)fuzz_below(f, 1 << 20);
    bool negatives = fuzz_below(f, 2);
    for (int64_t i = 0; i < count * step; i++)
        bits[i] =
            random_next(&state) % (uint64_t)(length << negatives) - (uint64_t)(negatives * length);
    if (count > 0 && fuzz_rarely(f, 20, unfit))
        bits[fuzz_below(f, count) * step] =
            (uint64_t)(fuzz_below(f, 2) ? -length - 1 : length + fuzz_below(f, 200));
    view index = builder_buffer(b, type, stored, bits, stored);
    free(bits);
    index.shape[0] = count;
    index.strides[0] = step;
    builder_tensor(b, "index",
                   fuzz_rarely(f, 60, unfit) ? reshaped(index, 2, (int64_t[]){1, 1}) : index);
}

/* Below the strict level, only numbers that the dtype holds exactly. */
static void fuzz_number(builder *b, fuzzer *f, const element_type *type)
{
    uint64_t state = (uint64_t)fuzz_below(f, 1 << 20), sign = element_sign_bit(type);
    uint64_t bits =
        fuzz_element(type, FUZZ_EXTREMES | (f->level > LEVEL_CORE ? FUZZ_SUBNORMALS : 0), &state);
    if (fuzz_rarely(f, 4, LEVEL_STRICT))
        builder_float(b, "value",
                      ldexp((double)(int64_t)random_next(&state), (int)fuzz_below(f, 100) - 90));
    else if (fuzz_rarely(f, 6, LEVEL_STRICT))
        builder_int(b, "value", (int64_t)random_next(&state) >> fuzz_below(f, 64));
    else if (type->fraction_bits)
        builder_float(b, "value", fuzz_rarely(f, 6, LEVEL_CORE) ? -0.0 : element_real(type, bits));
    else if (type->code == OC_DL_BOOL)
        builder_bool(b, "value", bits);
    else
        builder_int(b, "value", (int64_t)(type->code == kDLInt ? (bits ^ sign) - sign : bits));
}

static void fuzz(builder *b, fuzzer *f)
{
    bool gradient = equal(b->operation, "index_fill_grad"), strict = f->level == LEVEL_STRICT;
    const element_type *type = gradient ? fuzz_float_type(f) : fuzz_any_type(f);
    fuzz_values values = FUZZ_EXTREMES | (f->level > LEVEL_CORE ? FUZZ_SUBNORMALS : 0) |
                         (strict ? FUZZ_SPECIALS | FUZZ_ANY_BITS : 0);
    int64_t shape[MAX_RANK];
    int rank = fuzz_shape(f, 1, shape), axis = (int)fuzz_below(f, rank);
    view x = fuzz_tensor(b, f, type, rank, shape, values, equal(b->operation, "index_fill_"));
    builder_tensor(b, "x", x);
    bool bad_axis = fuzz_rarely(f, 50, gradient ? LEVEL_STRICT : LEVEL_CORE);
    builder_int(b, "axis",
                fuzz_below(f, 2) ? (bad_axis ? -1 : axis) - rank
                : bad_axis       ? rank
                                 : axis);
    fuzz_index(b, f, shape[axis], gradient || x.count == 0 ? LEVEL_STRICT : LEVEL_RFC);

    bool is_tensor = fuzz_rarely(f, gradient ? 2 : 4, gradient ? LEVEL_CORE : LEVEL_RFC);
    if (is_tensor) {
        const element_type *own = fuzz_rarely(f, 3, LEVEL_STRICT) ? fuzz_any_type(f) : type;
        /* A NaN of another dtype may arrive with any payload. */
        builder_tensor(b, "value",
                       own == type ? fuzz_alias(b, f, type, 0, NULL, values)
                                   : fuzz_tensor(b, f, own, 0, NULL, FUZZ_EXTREMES, false));
    } else {
        fuzz_number(b, f, type);
    }
    f->clause = !gradient   ? "index_fill.select"
                : is_tensor ? "index_fill.grad-value"
                            : "index_fill.grad";
    if (gradient)
        builder_tensor(
            b, "dout",
            fuzz_tensor(b, f, type, rank, shape, is_tensor ? FUZZ_SPARSE : values, false));
    fuzz_output(b, f, gradient ? "dx" : "out", x, gradient && !strict ? RULE_VALUE : RULE_BITS);
    if (gradient && is_tensor)
        fuzz_output(b, f, "dvalue", reshaped(x, 0, NULL), RULE_VALUE);
}

const operation_family index_fill_operation = {names, python, workloads, fuzz, run};
