/* Expected results for a generated call, taken from the reference backend. */
#ifndef HARNESS_ORACLE_H
#define HARNESS_ORACLE_H

#include "harness/cases/generator.h"
#include "harness/ports/port.h"

/* Runs a call of the packet on `reference`, if its outputs are pending, and fills them in. Returns
 * false, and changes nothing, if the call is refused. `seconds` gets the call's time, or 0 if that
 * is not known. */
bool oracle_fill_in(port *reference, arena *memory, packet *m, const char *function, json_t *call,
                    double *seconds);

/* The right elements of an output that has only a digest, in row-major order, for the caller to
 * free. NULL unless the reference gives some that have this digest. */
void *oracle_spell_out(const test_call *c, const output *o);

#endif
