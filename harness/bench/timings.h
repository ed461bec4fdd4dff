/* One benchmark run, arranged for looking up. */
#ifndef HARNESS_TIMINGS_H
#define HARNESS_TIMINGS_H

#include "harness/base/json.h"

typedef struct {
    json_t *ports;    /* [name], with the limit last. */
    json_t *families; /* A workload's name less its size: {size: operand bytes}. */
    json_t *rows;     /* By thread count, workload and port. */
    int64_t fewest_threads, most_threads;
} timings;

timings timings_arrange(const json_t *bench);
void timings_release(timings *t);

typedef struct {
    const char *family, *size;
    int64_t threads;
} setting;

/* NULL, or a time of 0, if there is no such row. */
const json_t *timings_row(const timings *t, setting at, const char *port);
double timings_seconds(const timings *t, setting at, const char *port);

/* Our optimized backends, which are compared with every port that is not ours. */
bool is_optimized(const char *port);
double fastest_peer_seconds(const timings *t, setting at);

/* The element form of apply calls a function for each element, so it is not bound by memory. */
bool is_reported_apart(const char *family);

/* Of at least one value. It sorts them. */
double median(double *values, size_t count);

#endif
