/* Runs a job over every element, in whatever order suits the memory. */
#ifndef OC_CPU_MAP_H
#define OC_CPU_MAP_H

#include "optimized/cpu/job.h"

void oc_map(const oc_context *context, const oc_job *job);

#endif
