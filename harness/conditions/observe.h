/* A call's conditions are computed from the call, so they hold for any case, however it was made.
 */
#ifndef HARNESS_OBSERVE_H
#define HARNESS_OBSERVE_H

#include "harness/conditions/geometry.h"

/* A condition is ABSENT if its argument is not of the kind that the signature has. */
condition_row conditions_of_call(const vocabulary *v, oc_form form, const test_call *c);

#endif
