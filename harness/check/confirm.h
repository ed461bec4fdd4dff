/* Makes sure that each failure is blamed on the case that caused it. docs/porting.md says how. */
#ifndef HARNESS_CONFIRM_H
#define HARNESS_CONFIRM_H

#include "harness/check/job.h"

/* Whether the step failed, and an earlier case or a stalled machine could be the cause. */
bool needs_confirming(const job *j, const history *h, size_t position);

/* Records what a process did, as far as that holds, and returns the number of those steps. The
 * rest must be run again, because some case spoils later ones. */
size_t confirm(job *j, history *h);

#endif
