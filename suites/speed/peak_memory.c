/* A benchmark and not a test: the CPU backend as a port that logs the bytes which each call
 * allocates. The linker sends the library's allocations here, and a call makes them on one thread.
 */
#include "backends/library_port.h"

#include <stdio.h>

void *__real_oc_host_allocate(oc_context *context, int64_t count, size_t size);
void *__wrap_oc_host_allocate(oc_context *context, int64_t count, size_t size);

static size_t allocated;

void *__wrap_oc_host_allocate(oc_context *context, int64_t count, size_t size)
{
    allocated += (size_t)count * size;
    return __real_oc_host_allocate(context, count, size);
}

static oc_port_result run(void *state, oc_port_call *call)
{
    allocated = 0;
    oc_port_result result = cpu_port.run(state, call);
    FILE *log = fopen("peak-memory.txt", "a");
    if (!log)
        return OC_PORT_BROKEN;
    fprintf(log, "%-20s %6zu KiB\n", call->operation, (allocated + 1023) / 1024);
    return fclose(log) == 0 ? result : OC_PORT_BROKEN;
}

const oc_port *opconform_port(void)
{
    static oc_port port;
    port = cpu_port;
    port.run = run;
    return &port;
}
