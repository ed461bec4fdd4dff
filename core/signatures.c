/* The signatures of the public operations. Any other's stands beside its rule, in reference/. */
#include "core/operations.h"

#include <stddef.h>

const oc_signature oc_copysign_signature = {
    OC_ID_copysign,
    {"copysign", "copysign_", "copysign_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"y", OC_ROLE_DATA_OR_SIGN, .gradient = "dy"}},
};

const oc_signature oc_signbit_signature = {
    OC_ID_signbit,
    {"signbit"},
    .operands = {{"x", .role = OC_ROLE_DATA}},
    .gives_bool = true,
};

const oc_signature oc_negative_signature = {
    OC_ID_negative,
    {"negative", "negative_", "negative_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"}},
    .domain = OC_DOMAIN_NUMBERS,
};

const oc_signature oc_abs_signature = {
    OC_ID_abs,
    {"abs", "abs_", "abs_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"}},
};

const oc_signature oc_where_signature = {
    OC_ID_where,
    {"where", NULL, "where_grad"},
    .operands = {{"condition", .role = OC_ROLE_MASK},
                 {"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"y", OC_ROLE_DATA_OR_VALUE, .gradient = "dy"}},
    .target = 1,
};

const oc_signature oc_masked_fill_signature = {
    OC_ID_masked_fill,
    {"masked_fill", "masked_fill_", "masked_fill_grad"},
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"mask", .role = OC_ROLE_MASK},
                 {"value", OC_ROLE_VALUE, .gradient = "dvalue"}},
    .keeps_shape = true,
};

const oc_signature oc_astype_signature = {
    OC_ID_astype,
    {"astype"},
    .operands = {{"x", .role = OC_ROLE_DATA}, {"dtype", .role = OC_ROLE_DTYPE}},
};

const oc_signature oc_index_fill_signature = {
    OC_ID_index_fill,
    {"index_fill", "index_fill_", "index_fill_grad"},
    OC_DRIVER_SCATTER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", OC_ROLE_AXIS, .has_second_form = true},
                 {"index", OC_ROLE_SLICE_INDEX, .has_second_form = true},
                 {"value", OC_ROLE_VALUE, .gradient = "dvalue"}},
};

const oc_signature oc_index_select_signature = {
    OC_ID_index_select,
    {"index_select", NULL, "index_select_grad"},
    OC_DRIVER_GATHER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", .role = OC_ROLE_AXIS},
                 {"index", .role = OC_ROLE_SLICE_INDEX}},
};

const oc_signature oc_gather_signature = {
    OC_ID_gather,
    {"gather", NULL, "gather_grad"},
    OC_DRIVER_GATHER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", .role = OC_ROLE_AXIS},
                 {"index", .role = OC_ROLE_ELEMENT_INDEX}},
};

const oc_signature oc_scatter_signature = {
    OC_ID_scatter,
    {"scatter", "scatter_", "scatter_grad"},
    OC_DRIVER_SCATTER,
    .operands = {{"x", OC_ROLE_DATA, .gradient = "dx"},
                 {"axis", .role = OC_ROLE_AXIS},
                 {"index", .role = OC_ROLE_ELEMENT_INDEX},
                 {"src", OC_ROLE_SOURCE, .gradient = "dsrc"}},
};

const oc_signature oc_apply_signature = {
    OC_ID_apply,
    {"apply", "apply_"},
    .operands = {{"x", .role = OC_ROLE_DATA}, {"f", .role = OC_ROLE_FUNCTION}},
};

#define SIGNATURE_OF(name) &oc_##name##_signature,
const oc_signature *const oc_signatures[] = {OC_OPERATIONS(SIGNATURE_OF) NULL};
