/* The one judge, for every kind of port. */
#ifndef HARNESS_JUDGE_H
#define HARNESS_JUDGE_H

#include "harness/base/finding.h"
#include "harness/ports/arena.h"

/* Judges a call by its outcome and by the memory that it left, which is spoiled in the process.
 * Returns a finding: its "verdict", its word of an "outcome", and the other members of a case in
 * docs/formats.md. It has "breaks" if nothing is wrong but that general clause. The verdicts
 * "no-room" and "stopped" mean that the call was not made. */
json_t *judge_call(const test_call *given, const json_t *outcome, const arena *memory);

#endif
