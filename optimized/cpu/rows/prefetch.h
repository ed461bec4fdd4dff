/* Asking for memory before it is needed. The addresses need not exist. */
#ifndef OC_CPU_ROWS_PREFETCH_H
#define OC_CPU_ROWS_PREFETCH_H

#include "optimized/casts.h"

enum {
    OC_LINE_BYTES = 64,
    OC_PAGE_BYTES = 4096,
    OC_CHUNK_BYTES = 256,
    OC_GROUP_PAGES = 4,
    OC_GROUP_BYTES = OC_GROUP_PAGES * OC_PAGE_BYTES,
    OC_BY_HARDWARE = 0, /* Two distances that stand for a way to read ahead. */
    OC_IN_GROUPS = -1,
};

OC_INLINE void oc_prefetch_into(bool second_cache, const void *base, int64_t offset, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += OC_LINE_BYTES) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
        const void *line = (const void *)((uintptr_t)base + (uintptr_t)offset + (uintptr_t)done);
        if (second_cache)
            __builtin_prefetch(line, 0, 2);
        else
            __builtin_prefetch(line);
    }
    /* gcc 12 takes a function that only prefetches for one without effect, and drops its calls. */
    __asm__ volatile("");
}

/* Asks for the lines of `bytes` from `offset` past `base`. */
OC_INLINE void oc_prefetch(const void *base, int64_t offset, int64_t bytes)
{
    oc_prefetch_into(false, base, offset, bytes);
}

/* The same for rows that lie apart, which in the first cache would evict each other. */
OC_INLINE void oc_prefetch_far(const void *base, int64_t offset, int64_t bytes)
{
    oc_prefetch_into(true, base, offset, bytes);
}

/* How far away the chunk is that a reader of the chunk at `address` should ask for. In groups:
 * while it goes through one group of pages, it asks for all of the next, taking the pages in turns.
 * The hardware follows one stream in a page and stops at its end, so this keeps four of them going.
 */
OC_INLINE int64_t oc_distance_from(uintptr_t address, int64_t distance)
{
    if (distance != OC_IN_GROUPS)
        return distance;
    uintptr_t chunk = address % OC_GROUP_BYTES / OC_CHUNK_BYTES;
    uintptr_t place =
        chunk % OC_GROUP_PAGES * OC_PAGE_BYTES + chunk / OC_GROUP_PAGES * OC_CHUNK_BYTES;
    return OC_GROUP_BYTES + (int64_t)place - (int64_t)(chunk * OC_CHUNK_BYTES);
}

/* For a reader of those bytes, which are few. */
OC_INLINE void oc_ask_ahead(const void *at, int64_t bytes, int64_t distance)
{
    for (int64_t done = 0; distance != OC_BY_HARDWARE && done < bytes; done += OC_CHUNK_BYTES)
        oc_prefetch(at, done + oc_distance_from((uintptr_t)at + (uintptr_t)done, distance),
                    bytes - done < OC_CHUNK_BYTES ? bytes - done : OC_CHUNK_BYTES);
}

#endif
