#include "operations/binding.h"
#include "operations/workloads.h"

static const signature declared = {
    .names = {"apply", "apply_"},
    .operands = {{.name = "x", ROLE_DATA},
                 {"f", ROLE_FUNCTION,
                  .functions =
                      (const char *const[]){"affine", "square", "identity", "previous", NULL}}},
    .clauses = (const statement[]){{"f=previous", "apply.order", LEVEL_STRICT},
                                   {"", "apply.map", LEVEL_CORE},
                                   {0}},
    .relies = (const statement[]){{"x.values=subnormal", "tensor.subnormal", LEVEL_RFC},
                                  {"x.values=nan,payload", "apply.exact", LEVEL_STRICT},
                                  {"dtype=" FLOAT_DTYPES "&f=identity&x.values=zero", "apply.exact",
                                   LEVEL_STRICT},
                                  {"f=previous", "apply.order", LEVEL_STRICT},
                                  {0}},
    .infeasible =
        (const statement[]){{.when = "f=affine,square&x.values!=ordinary,zero,infinite",
                             "The function would round or overflow."},
                            {.when = "f=affine&dtype=bool", "3 * x + 2 is not a bool."},
                            {.when = "f=previous&f.form=block", "Blocks come in any order."},
                            {0}},
    .unchanging = (const statement[]){{.when = "f=identity,previous"}, {.when = "dtype=bool"}, {0}},
    .twists = (const twist[]){{"x", TWIST_GRADIENT, "apply.no-grad", LEVEL_RFC}, {0}},
};

static const char *const python[] = {
    "def apply(x, f):\n"
    "    return np.array([f(v) for v in x.flat], x.dtype).reshape(x.shape)\n",
    "def apply_(x, f):\n"
    "    for position in np.ndindex(x.shape):\n"
    "        x[position] = f(x[position])\n",
};

/* Binding */

static int run(void *context, oc_port_call *call)
{
    const DLTensor *x = tensor_argument(call, 0);
    unsigned flags = x && call->arguments[0]->needs_grad ? OC_APPLY_NEEDS_GRAD : 0;
    const oc_port_function *f = call->argument_count > 1 ? call->arguments[1]->function : NULL;
    if (!f)
        return oc_apply_inplace(context, x, flags, NULL, NULL);
    if (equal(call->operation, "apply_"))
        return f->block ? oc_apply_blocks_inplace(context, x, flags, f->block, f->user)
                        : oc_apply_inplace(context, x, flags, f->element, f->user);
    const DLTensor *out = output_like(call, 0, x);
    return f->block ? oc_apply_blocks(context, x, flags, f->block, f->user, out)
                    : oc_apply(context, x, flags, f->element, f->user, out);
}

/* Benchmark */

static int64_t build(builder *b, const workload *w, int64_t bytes)
{
    const element_type *type = element_type_named(w->dtype);
    bool in_place = equal(w->operation, "apply_"), is_transposed = w->parameters[0];
    int64_t shape[2];
    workload_matrix(type, bytes, shape);
    view x = workload_tensor(b, type, 2, shape, SMALL_VALUES);
    builder_tensor(b, "x", is_transposed ? transposed(x) : x);
    builder_function(b, "f", "affine", in_place ? "element" : "block");
    builder_output(b, "out", in_place ? x : builder_blank(b, type, 2, shape), RULE_BITS);
    return 2 * traffic_of(x);
}

static const workload workloads[] = {
    {"apply", "block-dense", build, "float32", {false}, true},
    {"apply", "block-transposed", build, "float32", {true}, false},
    {"apply_", "element", build, "float32", {false}, false},
    {0},
};

const operation_family apply_operation = {&declared, python, workloads, run};
