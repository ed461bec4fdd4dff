/* The errors of all checks, gathered by dtype and function. */
#ifndef REPORTS_ERRORS_H
#define REPORTS_ERRORS_H

#include "reports/runs.h"

enum {
    MOST_POINTS = 128,
    MOST_CURVES = 256,
};

/* All figures are in ulps. One that is missing is negative. */
typedef struct {
    const char *function, *dtype;
    const char *against; /* The name of an input, or of a length. */
    bool is_length;
    int point_count;
    struct error_point {
        double at, core, strict, errors[MOST_RUNS];
    } points[MOST_POINTS]; /* In ascending order. */
    struct worst_error {
        double error;
        const json_t *entry;          /* Its case. */
        bool is_wrong, is_inaccurate; /* Any element is past its core, or its strict bound. */
    } worst[MOST_RUNS];
} error_curve;

/* They point into the runs. The caller frees the array. */
error_curve *gather_errors(const runs *r, size_t *count);

#endif
