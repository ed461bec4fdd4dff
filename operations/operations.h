/* The table of operations. A new one adds its own file, and a line to table.c. */
#ifndef OPERATIONS_OPERATIONS_H
#define OPERATIONS_OPERATIONS_H

#include "harness/command/operation.h"

extern const operation_table operations;

#endif
