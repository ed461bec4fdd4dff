/* Which random calls the filters ask for. */
#ifndef HARNESS_REQUESTS_H
#define HARNESS_REQUESTS_H

#include "harness/cases/selection.h"

/* {function: [dtype, ...]}, of the golden cases that the filters select. A glob may also match a
 * function's name. If all of a function's cases are selected its list is empty, and means any. */
json_t *select_functions(const selection *select, const case_set *set);

#endif
