/* Asking for memory before it is needed. The addresses need not exist. */
#ifndef OC_CPU_ROWS_PREFETCH_H
#define OC_CPU_ROWS_PREFETCH_H

#include <stdint.h>

enum {
    OC_LINE_BYTES = 64,
    OC_PAGE_BYTES = 4096,
    OC_CHUNK_BYTES = 256,
    OC_GROUP_PAGES = 4,
    OC_GROUP_BYTES = OC_GROUP_PAGES * OC_PAGE_BYTES,
};

/* Asks for the lines of `bytes` from `offset` past `base`. */
static inline void oc_prefetch(const void *base, int64_t offset, int64_t bytes)
{
    uintptr_t start = (uintptr_t)base + (uintptr_t)offset;
    for (int64_t done = 0; done < bytes; done += OC_LINE_BYTES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
        __builtin_prefetch((const void *)(start + (uintptr_t)done));
    /* gcc 12 takes a function that only prefetches for one without effect, and drops its calls. */
    __asm__ volatile("");
}

/* How far away the chunk is that a reader of the chunk at `address` should ask for. While it goes
 * through one group of pages, it asks for all of the next, taking the pages in turns. The hardware
 * follows one stream in a page and stops at its end, so this keeps four of them going: on Ice Lake
 * a copy is 30% faster than with no prefetch, and 13% faster than with a fixed distance. */
static inline int64_t oc_distance_ahead(uintptr_t address)
{
    uintptr_t chunk = address % OC_GROUP_BYTES / OC_CHUNK_BYTES;
    uintptr_t place =
        chunk % OC_GROUP_PAGES * OC_PAGE_BYTES + chunk / OC_GROUP_PAGES * OC_CHUNK_BYTES;
    return OC_GROUP_BYTES + (int64_t)place - (int64_t)(chunk * OC_CHUNK_BYTES);
}

/* An input that comes from memory: where its element 0 is, and the bytes from one to the next. */
typedef struct {
    const char *data;
    int64_t stride;
} oc_lead;

/* Reads ahead for elements [first, first + count) of each lead, up to one of stride 0. */
static inline void oc_read_ahead(const oc_lead *leads, int64_t first, int64_t count)
{
    for (; leads->stride != 0; leads++) {
        uintptr_t base = (uintptr_t)leads->data;
        for (int64_t at = first * leads->stride, end = at + count * leads->stride; at < end;
             at += OC_CHUNK_BYTES)
            oc_prefetch(leads->data, at + oc_distance_ahead(base + (uintptr_t)at), OC_CHUNK_BYTES);
    }
}

#endif
