/* Which operations a Python port is asked for. One that was written for edition 1 may have a helper
 * with the name of a later operation, such as `where`, which must not be judged as that. */
#ifndef HARNESS_SCOPE_H
#define HARNESS_SCOPE_H

#include "harness/command/options.h"

/* Whether the later operations are left out of a run that has `selected`, {operation: true}. It is
 * fatal if the port's OPERATIONS has an unknown name. */
bool keeps_to_first_operations(port *p, const options *o, const operation_table *table,
                               const json_t *selected);

bool is_later_operation(const operation_table *table, const char *name);

/* `noun` is what was counted, such as "case". */
void print_later_operations_left_out(FILE *stream, size_t count, const char *noun);

#endif
