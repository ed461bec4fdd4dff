/* From a port's name to the worker that serves it. */
#ifndef HARNESS_LAUNCH_H
#define HARNESS_LAUNCH_H

#include "harness/ports/port.h"

typedef struct {
    char *command[5];
    char **environment;
    json_t *open_request;
} launch_plan;

/* It is fatal if there is no such port or file. */
void refuse_unknown_port(const char *name);

/* NULL unless the port is in Python. */
const char *python_of_port(const char *name, const port_settings *settings);

launch_plan launch_plan_for(const char *name, const port_settings *settings);
void launch_plan_release(launch_plan *plan);

#endif
