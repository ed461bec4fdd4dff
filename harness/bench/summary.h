/* What `bench` prints at its end. */
#ifndef HARNESS_BENCH_SUMMARY_H
#define HARNESS_BENCH_SUMMARY_H

#include "harness/bench/timings.h"

/* For each port that is ours, or else for every port: a line for each operation, and its worst
 * workloads. */
void print_bench_summary(const timings *t, int64_t threads);

#endif
