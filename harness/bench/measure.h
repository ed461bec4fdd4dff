/* Times one workload on several ports, in interleaved rounds, after checking their outputs. */
#ifndef HARNESS_MEASURE_H
#define HARNESS_MEASURE_H

#include "harness/command/operation.h"
#include "harness/ports/port.h"

enum {
    MOST_PORTS = 16
};

typedef struct {
    int rounds, fewest_rounds;
    double round_seconds; /* For one port in one round. */
    double most_seconds; /* After this long on a workload, a slow port sits the other rounds out. */
} timing_policy;

typedef struct {
    const operation_table *table;
    timing_policy policy;
    bool is_on_device;
    arena memory, limit_memory;
    port *reference, *limit;
    int port_count;
    port *ports[MOST_PORTS];
} test_bench;

typedef struct {
    builder *builder;
    traffic least;
    bool is_large, chained;
} timed_call;

/* An array with an entry for each port and then one for the limit. An entry has "seconds",
 * "fastest", "slowest" and "rounds", or else the judgement that kept the port from being timed. It
 * has "idiom" if the port chose one. */
json_t *measure(test_bench *bench, const timed_call *t);

#endif
