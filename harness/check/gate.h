/* Holds a finding against what the user has said of the port: --require, --expect and --baseline.
 */
#ifndef HARNESS_GATE_H
#define HARNESS_GATE_H

#include "harness/check/baseline.h"
#include "harness/check/expectations.h"
#include "harness/command/options.h"

typedef struct {
    const options *options;
    expectations *expectations;
    baseline *baseline; /* Empty if there is none. */
} gate;

/* The case as `check --json` lists it. */
json_t *gate_entry(const gate *g, const test_case *t, const json_t *finding);
bool gate_fails(const gate *g, const test_case *t, const json_t *finding);

/* Whether the case is known to fail in this way by luck. */
bool gate_expects_luck(const gate *g, const test_case *t, const json_t *finding);

/* Whether the case is known to crash or to write where it must not, at least at times. */
bool gate_expects_damage(const gate *g, const test_case *t);

#endif
