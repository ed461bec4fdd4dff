/* The catalogue of functions that cases name for apply, on the host. */
#ifndef BACKENDS_FUNCTIONS_H
#define BACKENDS_FUNCTIONS_H

#include "harness/worker/worker.h"

void find_host_function(oc_port_function *f, const element_type *type);

/* A Python expression for the function. It may use `parameter` and the empty list `calls`. */
const char *python_function(const char *name);

#endif
