/* How near the results of bounded operations come to their limits. */
#ifndef HARNESS_MARGIN_H
#define HARNESS_MARGIN_H

#include <stdint.h>

/* At one level. */
typedef struct {
    int64_t elements, unbounded;

    /* Of the element that uses most of its bound, in ulps of the rounded true result. One that may
     * be zero has no digit to lose, and does not count. */
    double error, bound;
} margin;

static inline void margin_add(margin *sum, margin more)
{
    sum->elements += more.elements;
    sum->unbounded += more.unbounded;
    if (more.error * sum->bound > sum->error * more.bound ||
        (sum->error == 0 && more.bound > 0 && (more.error > 0 || sum->bound == 0))) {
        sum->error = more.error;
        sum->bound = more.bound;
    }
}

#endif
