#include "operations/rules.h"

static const char *const python[] = {
    "def apply(x, f):\n"
    "    return np.array([f(v) for v in x.flat], x.dtype).reshape(x.shape)\n",
    "def apply_(x, f):\n"
    "    for position in np.ndindex(x.shape):\n"
    "        x[position] = f(x[position])\n",
};

static const workload workloads[] = {
    {"apply", "block-dense", build_standard, "float32", .parameters = {DENSE}, .swept = true},
    {"apply", "block-transposed", build_standard, "float32",
     .parameters = {DENSE, TRANSPOSED_AXES}},
    {"apply_", "element", build_standard, "float32", .parameters = {DENSE}},
    {0},
};

const operation_family apply_operation = {
    .rules =
        {
            &oc_apply_signature,
            .functions = (const char *const[]){"affine", "square", "identity", "previous", NULL},
            .clauses = STATEMENTS({"f=previous", "apply.order", LEVEL_STRICT},
                                  {"", "apply.map", LEVEL_CORE}),
            .relies = STATEMENTS(
                {"x.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                {"x.values=nan,payload", "apply.exact", LEVEL_STRICT},
                {"dtype=" FLOAT_DTYPES "&f=identity&x.values=zero", "apply.exact", LEVEL_STRICT},
                {"f=previous", "apply.order", LEVEL_STRICT}),
            .infeasible =
                STATEMENTS({.when = "f=affine,square&x.values!=ordinary,zero,infinite",
                            "The function would round or overflow."},
                           {.when = "f=affine&dtype=bool", "3 * x + 2 is not a bool."},
                           {.when = "f=previous&f.form=block", "Blocks come in any order."}),
            .unchanging = STATEMENTS({.when = "f=identity,previous"}, {.when = "dtype=bool"}),
            .twists = TWISTS({"x", TWIST_GRADIENT, "apply.no-grad", LEVEL_RFC}),
        },
    .python = python,
    .workloads = workloads,
};
