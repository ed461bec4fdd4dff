/* The memory limit: the fastest of several plain loops that read, write and update as much as a
 * workload must. It shares no code with the library. */
#ifndef BACKENDS_LIMIT_H
#define BACKENDS_LIMIT_H

#include "opconform_port.h"

/* Runs the operation "copy" (x, method, y, written): it reads x, updates y, and writes a result of
 * `written` bytes. A device's limit takes only the first two, and copies x. */
extern const oc_port limit_port;

#endif
