/* The memory limit: the fastest of several plain copies. It shares no code with the library. */
#ifndef OPERATIONS_LIMIT_H
#define OPERATIONS_LIMIT_H

#include "harness/cases/builder.h"

/* Runs the operation "copy" (x, method). */
extern const oc_port limit_port;

bool build_limit(builder *b, int method, int64_t traffic);

#endif
