#include "harness/fuzz/fuzzer.h"
#include "operations/binding.h"
#include "operations/workloads.h"

static const char *const names[] = {"apply", "apply_", NULL};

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

/* Fuzzing */

static void fuzz(builder *b, fuzzer *f)
{
    const element_type *type = fuzz_any_type(f);
    bool exact = fuzz_rarely(f, 3, LEVEL_STRICT),
         is_square = fuzz_below(f, 2) || type->code == OC_DL_BOOL;
    int64_t shape[MAX_RANK];
    int rank = fuzz_shape(f, 0, shape);
    fuzz_values values =
        exact ? FUZZ_EXTREMES | FUZZ_SPECIALS | FUZZ_SUBNORMALS | FUZZ_ANY_BITS : FUZZ_SMALL;
    view x = fuzz_tensor(b, f, type, rank, shape, values, equal(b->operation, "apply_"));
    json_t *entry = builder_tensor(b, "x", x);
    if (type->fraction_bits && fuzz_rarely(f, 40, LEVEL_RFC))
        json_object_set_new(entry, "needs_grad", json_true());

    bool block = !lists_text(f->features, "element-functions") ||
                 (lists_text(f->features, "block-functions") && fuzz_below(f, 2));
    bool ordered = !block && fuzz_rarely(f, 3, LEVEL_STRICT);
    builder_function(b, "f",
                     ordered     ? "previous"
                     : exact     ? "identity"
                     : is_square ? "square"
                                 : "affine",
                     block ? "block" : "element");
    f->clause = ordered ? "apply.order" : exact ? "apply.exact" : "apply.map";
    fuzz_output(b, f, "out", x, RULE_BITS);
}

const operation_family apply_operation = {names, python, workloads, fuzz, run};
