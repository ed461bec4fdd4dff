/* The CUDA backend as a port. Its variant "limit" also runs the operation "copy" (x, method). */
#ifndef BACKENDS_CUDA_PORT_H
#define BACKENDS_CUDA_PORT_H

#include "harness/worker/worker.h"

extern const oc_port cuda_port;

void find_cuda_function(oc_port_function *f, const element_type *type);

#endif
