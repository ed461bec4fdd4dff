/* The one judge, for every kind of port. */
#ifndef HARNESS_JUDGE_H
#define HARNESS_JUDGE_H

#include "harness/judge/judgement.h"
#include "harness/ports/arena.h"

/* Judges a call by the port's reply and by the memory that it left, which is spoiled in the
 * process. */
judgement judge_call(const test_call *given, const json_t *reply, const arena *memory);

#endif
