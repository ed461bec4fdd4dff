/* Holds a judgement against what the user has asked: --level, --require, --expect and --baseline.
 */
#ifndef HARNESS_GATE_H
#define HARNESS_GATE_H

#include "harness/check/baseline.h"
#include "harness/check/expectations.h"
#include "harness/command/options.h"

typedef struct {
    const options *options;
    case_set *set;
    expectations *expectations;
    baseline *baseline; /* Empty if there is none. */
    baseline *updated;  /* What --save-baseline will update, likewise. */
} gate;

/* Loads the files that the options name, and the edition of the cases that they name, or else the
 * newest. Anything wrong in a file is fatal, as are files that name two editions. A command that
 * only selects by the cases, and never `runs_cases`, may get the quick ones alone. Unless
 * the options select cases, they get the baseline's selection. */
gate gate_open(options *o, bool runs_cases);
void gate_close(gate *g);

/* Of the general clause that the judgement breaks, or core if it names none. */
int level_broken(const gate *g, const judgement *j);

/* It borrows from `j`. */
ruling gate_rule(const gate *g, const test_case *t, const judgement *j);
bool gate_fails(const gate *g, const test_case *t, const judgement *j);

/* Whether the case is known to fail in this way by luck. */
bool gate_expects_luck(const gate *g, const test_case *t, const judgement *j);

/* Whether the case is known to crash or to write where it must not, at least at times. */
bool gate_expects_damage(const gate *g, const test_case *t);

#endif
