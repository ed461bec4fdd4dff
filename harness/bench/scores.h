/* The figures that sum up a benchmark run. */
#ifndef HARNESS_SCORES_H
#define HARNESS_SCORES_H

#include "harness/bench/timings.h"

enum {
    LARGE_BYTES = 64 << 20 /* Operands of this size must not be found in the cache. */
};

typedef enum {
    OVER_PEERS, /* The fastest peer on each workload. */
    OVER_LIMIT,
} yardstick;

typedef struct {
    const char *port;
    int64_t threads;
    yardstick over;
    bool large_only;       /* Else every size from medium to large. */
    const char *operation; /* With its other forms. NULL for all. */
} scoring;

/* Of the port's speed over the yardstick's. */
typedef struct {
    int count;
    int behind;  /* The workloads on which it takes over 10% longer. */
    double mean; /* The geometric mean over operations of each one's geometric mean. */
    double median, least;
} score;

score score_of(const timings *t, scoring s);

/* [[workload, ratio]], from the lowest ratio up. */
json_t *ranked_ratios(const timings *t, scoring s);

/* The operations that were timed, as the keys of an object. */
json_t *timed_operations(const timings *t);

/* The headline, as the rest of a sentence that starts with the port's name. NULL unless the port is
 * ours and has peers. */
json_t *describe_lead(const timings *t, const char *port);

/* Sentences that say why the run was noisy. There are none if it was not. */
json_t *signs_of_noise(const timings *t);

#endif
