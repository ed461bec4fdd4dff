/* What to fuzz: the functions and dtypes of the golden cases that the options select. */
#ifndef HARNESS_REQUESTS_H
#define HARNESS_REQUESTS_H

#include "harness/cases/selection.h"
#include "harness/fuzz/random_call.h"

/* A list to free, which ends with a request that has no vocabulary. A glob in `select` that matches
 * the names of functions stands for all their cases. */
call_request *select_requests(const selection *select, const case_set *set);

static inline const char *function_of(const call_request *r)
{
    return r->vocabulary->signature->names[r->form];
}

#endif
