#include "operations/functions.h"
#include "operations/limit.h"
#include "operations/operations.h"

extern const operation_family copysign_operation, index_fill_operation, apply_operation;

const operation_table operations = {
    .operations = (const operation_family *const[]){&copysign_operation, &index_fill_operation,
                                                    &apply_operation, NULL},
    .python_function = python_function,
    .build_limit = build_limit,
};
