/* A failing case as a Python program that needs nothing of ours. */
#ifndef HARNESS_REPRODUCE_H
#define HARNESS_REPRODUCE_H

#include "harness/cases/case.h"
#include "harness/ports/port.h"

typedef struct {
    const char *name, *version; /* As typed, and as it reported. */
    const port_settings *settings;
} reproduced_port;

/* The program fails as `entry`, the case's in `check --json`, says that the port did. Without an
 * entry it checks the last call's results, or its refusal. `aligns` keeps the buffers' alignment.
 * NULL, with the reason in `why_not`, if no program would show the failure. */
json_t *reproduce(const reproduced_port *subject, const test_case *t, const json_t *entry,
                  bool aligns, problem *why_not);

#endif
