/* Runs a job tile by tile when an input is transposed against the output, so that each cache line
 * of both is fetched once. */
#ifndef OC_CPU_TILES_H
#define OC_CPU_TILES_H

#include "optimized/cpu/plan.h"

/* An axis other than the last along which some view runs through memory, or -1. */
int oc_crossing_axis(const oc_plan *plan);

/* The plan must follow the output's memory. False, with nothing done, if tiles would not help. */
bool oc_map_tiles(oc_plan *plan);

#endif
