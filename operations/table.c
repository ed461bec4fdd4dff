#include "core/operations.h"
#include "operations/functions.h"
#include "operations/limit.h"
#include "operations/operations.h"
#include "optimized/cpu/processor.h"

#define DECLARE_FAMILY(name) extern const operation_family name##_operation;
OC_OPERATIONS(DECLARE_FAMILY)

#define LIST_FAMILY(name) &name##_operation,
const operation_table operations = {
    .operations = (const operation_family *const[]){OC_OPERATIONS(LIST_FAMILY) NULL},
    .python_function = python_function,
    .build_limit = build_limit,
    .last_level_cache_bytes = oc_last_level_cache_bytes,
};
