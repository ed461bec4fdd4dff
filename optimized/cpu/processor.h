/* What the backend finds out about the processor. */
#ifndef OC_CPU_PROCESSOR_H
#define OC_CPU_PROCESSOR_H

#include <stdint.h>

int64_t oc_last_level_cache_bytes(void);

#endif
