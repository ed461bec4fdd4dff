/* index_fill in place, visiting the selected slices and nothing else. */
#ifndef OC_CPU_SCATTER_H
#define OC_CPU_SCATTER_H

#include "optimized/cpu/cpu.h"

/* `out` must not be empty. */
oc_status oc_scatter(oc_context *context, const oc_selection *selection, uint64_t bits,
                     const oc_view *out);

#endif
