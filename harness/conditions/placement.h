/* Strides and offsets of a given class. */
#ifndef HARNESS_PLACEMENT_H
#define HARNESS_PLACEMENT_H

#include "harness/cases/call.h"

/* Sets the strides and offset of a row-major view, and returns the length of a buffer for it. Each
 * class has several members, and `flavour` picks one. Any `varying` axis, unless -1, keeps a stride
 * other than 0. */
int64_t place_view(view *v, int layout, int alignment, int varying, uint64_t flavour);

#endif
