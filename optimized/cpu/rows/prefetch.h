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
    OC_IN_GROUPS = 0, /* Two distances that stand for a way to read ahead. */
    OC_BY_HARDWARE = -1,
};

/* Asks for the lines of `bytes` from `offset` past `base`. */
static inline __attribute__((always_inline)) void oc_prefetch(const void *base, int64_t offset,
                                                              int64_t bytes)
{
    uintptr_t start = (uintptr_t)base + (uintptr_t)offset;
    for (int64_t done = 0; done < bytes; done += OC_LINE_BYTES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
        __builtin_prefetch((const void *)(start + (uintptr_t)done));
    /* gcc 12 takes a function that only prefetches for one without effect, and drops its calls. */
    __asm__ volatile("");
}

/* The same, into the second cache. In the first, rows a power of two apart evict each other. */
static inline __attribute__((always_inline)) void oc_prefetch_far(const void *base, int64_t offset,
                                                                  int64_t bytes)
{
    uintptr_t start = (uintptr_t)base + (uintptr_t)offset;
    for (int64_t done = 0; done < bytes; done += OC_LINE_BYTES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
        __builtin_prefetch((const void *)(start + (uintptr_t)done), 0, 2);
    __asm__ volatile("");
}

/* How far away the chunk is that a reader of the chunk at `address` should ask for. While it goes
 * through one group of pages, it asks for all of the next, taking the pages in turns. The hardware
 * follows one stream in a page and stops at its end, so this keeps four of them going: on Ice Lake
 * a copy is 30% faster than with no prefetch, and 13% faster than with a fixed distance. */
static inline __attribute__((always_inline)) int64_t oc_distance_in_groups(uintptr_t address)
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
    int64_t distance; /* How many bytes ahead to ask, or one of the two ways. */
} oc_lead;

static inline __attribute__((always_inline)) int64_t oc_distance_from(uintptr_t address,
                                                                      int64_t distance)
{
    return distance == OC_IN_GROUPS ? oc_distance_in_groups(address) : distance;
}

/* For a reader of those bytes, which are few. */
static inline __attribute__((always_inline)) void oc_ask_ahead(const void *at, int64_t bytes,
                                                               int64_t distance)
{
    for (int64_t done = 0; distance != OC_BY_HARDWARE && done < bytes; done += OC_CHUNK_BYTES)
        oc_prefetch(at, done + oc_distance_from((uintptr_t)at + (uintptr_t)done, distance),
                    bytes - done < OC_CHUNK_BYTES ? bytes - done : OC_CHUNK_BYTES);
}

/* Reads ahead for elements [first, first + count) of each lead, up to one of stride 0. */
static inline __attribute__((always_inline)) void oc_read_ahead(const oc_lead *leads, int64_t first,
                                                                int64_t count)
{
    for (; leads->stride != 0; leads++)
        oc_ask_ahead(leads->data + first * leads->stride, count * leads->stride, leads->distance);
}

#endif
