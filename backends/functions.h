/* The catalogue of functions that cases name for apply, on the host. */
#ifndef BACKENDS_FUNCTIONS_H
#define BACKENDS_FUNCTIONS_H

#include "harness/worker/worker.h"

void find_host_function(oc_port_function *f, const element_type *type);

#endif
