/* Times one workload on several ports, in interleaved rounds, after checking their outputs. */
#ifndef HARNESS_MEASURE_H
#define HARNESS_MEASURE_H

#include "harness/cases/generator.h"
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
    generator *generator;
    timing_policy policy;
    bool is_on_device;
    arena memory, limit_memory;
    port *reference, *limit;
    int port_count;
    port *ports[MOST_PORTS];
} test_bench;

/* The least that a call must move, in bytes of whole cache lines. */
typedef struct {
    int64_t read, written;
    int64_t updated; /* Read, and written back to the same place. */
} traffic;

static inline int64_t traffic_bytes(traffic t)
{
    return t.read + t.written + 2 * t.updated;
}

typedef struct {
    const char *function;
    packet made; /* The generator's answer to "workload". */
    traffic least;
    bool is_large, chained;
} timed_call;

/* An array with an entry for each port and then one for the limit. An entry has "seconds",
 * "fastest", "slowest" and "rounds", or else the judgement that kept the port from being timed. It
 * has "idiom" if the port chose one. */
json_t *measure(test_bench *bench, timed_call *t);

#endif
