/* The library's backends, as ports. */
#ifndef OPERATIONS_LIBRARY_PORT_H
#define OPERATIONS_LIBRARY_PORT_H

#include "opconform.h"
#include "opconform_port.h"

extern const oc_port reference_port, cpu_port;

/* The parts of a port whose state is an oc_context, for a backend that lives elsewhere. */
oc_port_result library_port_open(const oc_backend *backend, oc_port_setup *setup, void **state);
oc_port_result library_port_run(void *state, oc_port_call *call);
void library_port_close(void *state);

#endif
