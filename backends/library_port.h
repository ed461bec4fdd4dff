/* The library's backends, as ports. */
#ifndef BACKENDS_LIBRARY_PORT_H
#define BACKENDS_LIBRARY_PORT_H

#include "opconform.h"
#include "opconform_port.h"

extern const oc_port reference_port, cpu_port;

/* The parts of a port whose state is an oc_context, for a backend that lives elsewhere. */
oc_port_result library_port_open(const oc_backend *backend, oc_port_setup *setup, void **state);
oc_port_result library_port_run(void *state, oc_port_call *call);
oc_port_result library_port_result(void *state, oc_port_call *call, oc_status status);
void library_port_close(void *state);

/* For a worker's table: a backend other than the reference has the public operations, and a device
 * also the limit's. */
bool library_port_has(const oc_port *port, const char *function);

/* For open(): sets the message to `why` and `what`, and returns `result`. */
oc_port_result port_give_up(oc_port_setup *setup, oc_port_result result, const char *why,
                            const char *what);

/* The position of an option's value among two or more `choices`, which end with NULL; 0 if it is
 * not given. Negative, with the message set, if it is none of them. */
int port_choice(oc_port_setup *setup, const char *key, const char *const choices[]);

#endif
