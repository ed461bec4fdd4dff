#include "optimized/cpu/processor.h"

#include "optimized/cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>

/* sysconf() is no use here: in a virtual machine it reports the whole socket's cache. */
int64_t oc_last_level_cache_bytes(void)
{
    int64_t largest = 0;
    for (int index = 0;; index++) {
        char path[64], size[32];
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
        FILE *file = fopen(path, "re");
        if (!file)
            return largest ? largest : 16 << 20;
        if (fgets(size, sizeof size, file))
            largest = oc_max(largest, 1024 * strtoll(size, NULL, 10));
        fclose(file);
    }
}
