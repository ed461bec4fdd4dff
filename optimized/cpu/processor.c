#include "optimized/cpu/processor.h"

#include "optimized/cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Of the cache with that number in Linux's list, or 0. sysconf() is no use here: in a virtual
 * machine it reports the whole socket's cache. */
static int64_t cache_bytes(int index)
{
    char path[64], size[32];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int64_t bytes = fgets(size, sizeof size, file) ? 1024 * strtoll(size, NULL, 10) : 0;
    fclose(file);
    return bytes;
}

int64_t oc_last_level_cache_bytes(void)
{
    int64_t largest = 0;
    for (int64_t index = 0, bytes; (bytes = cache_bytes((int)index)) > 0; index++)
        largest = oc_max(largest, bytes);
    return largest ? largest : 16 << 20;
}

typedef struct {
    int64_t read_ahead;
    int64_t streams_past; /* The traffic, in quarters of the last-level cache. */
} tuning;

/* Reading ahead in large dense rows, against leaving it to the hardware:
 *   Ice Lake  in groups 30% faster, and 13% faster than a fixed distance;
 *   Zen 4     either way 10% to 30% slower;
 *   Zen 5     any distance from 2 to 8 KiB 10% to 15% faster, and in groups slower.
 * Other data and other cores have their share of the cache: with traffic of two thirds of it,
 * streaming stores have been twice as fast. On Zen 5 they are slower up to 9/8 of it. */
static tuning choose_tuning(void)
{
#ifdef __x86_64__
    enum {
        ZEN_5_FAMILY = 26
    };
    unsigned version = 0, unused;
    __get_cpuid(1, &version, &unused, &unused, &unused);
    unsigned family = (version >> 8 & 0xf) + (version >> 20 & 0xff);
    if (__builtin_cpu_is("intel"))
        return (tuning){OC_IN_GROUPS, 2};
    if (__builtin_cpu_is("amd") && family >= ZEN_5_FAMILY)
        return (tuning){OC_PAGE_BYTES, 5};
#endif
    return (tuning){OC_BY_HARDWARE, 2};
}

oc_status oc_suit_processor(oc_context *context)
{
    /* Asking takes 50 microseconds. Threads that race here store the same values. */
    static _Atomic int64_t threshold, level_2, read_ahead;
    if (threshold == 0) {
        tuning chosen = choose_tuning();
        level_2 = cache_bytes(2); /* After those for data and for instructions. */
        read_ahead = chosen.read_ahead;
        threshold = oc_last_level_cache_bytes() / 4 * chosen.streams_past;
    }
    context->core_cache_bytes = oc_min(oc_max(level_2, 256 << 10), 2 << 20);
    context->streaming_threshold = threshold;
    /* About 2 microseconds of work in the L2 cache, which is what a parallel region costs. */
    context->bytes_per_thread = 128 << 10;
    context->read_ahead = read_ahead;
    return OC_OK;
}
