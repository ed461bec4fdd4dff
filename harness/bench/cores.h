/* The cores that a benchmark runs on. */
#ifndef HARNESS_CORES_H
#define HARNESS_CORES_H

/* Returns when all of this process' cores have run side by side for a moment, or after a time
 * limit. A hypervisor may wake two of them on one of its own, and leave them there for seconds if
 * they take turns to sleep. A call of microseconds then takes a millisecond. */
void wait_for_cores(void);

#endif
