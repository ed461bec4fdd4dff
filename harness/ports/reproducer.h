/* Asks ports/reproduce/ for a case as a Python program that needs nothing of ours. */
#ifndef HARNESS_REPRODUCER_H
#define HARNESS_REPRODUCER_H

#include "harness/ports/port.h"
#include "harness/ports/process.h"

typedef struct {
    const char *port, *version; /* As typed, and as it reported. */
    const port_settings *settings;
    const char *python; /* Any interpreter will do. */
    problem failure;    /* Once it is set, it is the answer to every request. */
    process writer;     /* It starts at the first request. End it with process_stop(). */
} reproducer;

/* The call as in its case file, but standing alone: its patterns are in hexadecimal. */
json_t *whole_call(test_call *c);

/* Those of a case, up to the one that failed. A twin is there only to show that the port tries. */
json_t *calls_to_make(const test_case *t, const json_t *entry);

/* It takes the `calls`. The program fails as `entry`, the case's in `check --json`, says that the
 * port did. Without an entry it checks the last call's results, or its refusal. `aligns` keeps the
 * buffers' alignment. NULL, with the reason in `why_not`, if no program would show the failure. */
json_t *reproduce(reproducer *r, const test_case *t, const json_t *entry, json_t *calls,
                  bool aligns, problem *why_not);

#endif
