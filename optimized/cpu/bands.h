/* Runs an indexed kernel on a band of neighbouring lines at a time, while the cache holds it. One
 * thread takes each line, in the order of its indices. */
#ifndef OC_CPU_BANDS_H
#define OC_CPU_BANDS_H

#include "optimized/cpu/lines.h"

typedef enum {
    OC_BAND_TAKE,     /* From the source to the plain elements. */
    OC_BAND_PUT,      /* The target is the source with the plain elements put in. */
    OC_BAND_TAKE_OUT, /* The target is the source with the plain elements taken out. */
    OC_BAND_ADD,      /* The target is the sums of the plain elements, added in float64. */
} oc_band_task;

/* Whether bands are faster than a plain walk over the indices. A sum always needs them. */
bool oc_bands_pay(const oc_context *context, const oc_lines *l);

oc_status oc_run_bands(oc_context *context, const oc_lines *l, oc_band_task task);

#endif
