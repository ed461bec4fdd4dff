/* The table of operations, in the order of core/operations.h. */
#ifndef OPERATIONS_OPERATIONS_H
#define OPERATIONS_OPERATIONS_H

#include "harness/command/operation.h"

extern const operation_table operations;

#endif
