/* What the backend finds out about the processor. It changes speed only, never a result. */
#ifndef OC_CPU_PROCESSOR_H
#define OC_CPU_PROCESSOR_H

#include "opconform.h"

int64_t oc_last_level_cache_bytes(void);

/* Sets the context's defaults. */
oc_status oc_suit_processor(oc_context *context);

#endif
