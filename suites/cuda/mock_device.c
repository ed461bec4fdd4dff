/* A plug-in with a device that is host memory. It has negative for int8 up to rank 2, and writes
 * what it is asked to device.log. With STRAY set, it also writes that far into its input. */
#include <opconform_port.h>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096
};

static FILE *events;

static int note(const char *event, size_t number)
{
    return fprintf(events, "%s %zu\n", event, number) < 0 || fflush(events) != 0;
}

static oc_port_result open_device(oc_port_setup *setup, void **state)
{
    (void)setup;
    (void)state;
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    events = fopen("device.log", "a");
    return events && !note("cores", (size_t)CPU_COUNT(&cores)) ? OC_PORT_OK : OC_PORT_BROKEN;
}

static int8_t *element(const DLTensor *t, int64_t row, int64_t column)
{
    return (int8_t *)t->data + t->byte_offset + (t->ndim > 1 ? row * t->strides[0] : 0) +
           column * t->strides[t->ndim - 1];
}

static oc_port_result run(void *state, oc_port_call *call)
{
    (void)state;
    const DLTensor *x = call->arguments[0]->tensor;
    bool in_place = strcmp(call->operation, "negative_") == 0;
    const DLTensor *out = in_place ? x : call->output(call, 0, x->dtype, x->ndim, x->shape);
    for (int64_t row = 0; row < (x->ndim > 1 ? x->shape[0] : 1); row++)
        for (int64_t column = 0; column < x->shape[x->ndim - 1]; column++)
            *element(out, row, column) = (int8_t)(0 - *element(x, row, column));
    const char *stray = getenv("STRAY");
    if (stray)
        ((char *)x->data)[strtoll(stray, NULL, 10)] = 1;
    return OC_PORT_OK;
}

static DLDevice device(void *state)
{
    (void)state;
    return (DLDevice){kDLCPU, 0};
}

/* A page in front holds the size. */
static void *allocate(void *state, size_t bytes)
{
    (void)state;
    size_t *block = mmap(NULL, PAGE + bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED || note("allocate", bytes))
        return NULL;
    *block = PAGE + bytes;
    return (char *)block + PAGE;
}

static void release(void *state, void *memory)
{
    (void)state;
    size_t *block = (size_t *)((char *)memory - PAGE);
    munmap(block, *block);
}

static int upload(void *state, void *memory, const void *host, size_t bytes)
{
    (void)state;
    memcpy(memory, host, bytes);
    return note("upload", bytes);
}

static int download(void *state, void *host, const void *memory, size_t bytes)
{
    (void)state;
    memcpy(host, memory, bytes);
    return note("download", bytes);
}

static int synchronize(void *state)
{
    (void)state;
    return 0;
}

/* Pages that were never touched are passed over, or a test would need gigabytes. */
static bool is_untouched(const char *block)
{
    unsigned char resident;
    return mincore((char *)block - (uintptr_t)block % PAGE, 1, &resident) == 0 && !(resident & 1);
}

static int clear(void *state, void *memory, size_t bytes)
{
    (void)state;
    for (char *block = memory; block < (char *)memory + bytes; block += 256) {
        if (is_untouched(block))
            block += PAGE - 256 - (uintptr_t)block % PAGE;
        else
            memset(block, 0, 256);
    }
    return (uintptr_t)memory % 256 != 0 || bytes % 256 != 0;
}

static int count_zeros(void *state, const void *memory, size_t bytes, size_t *count)
{
    (void)state;
    const char *byte = memory, *end = byte + bytes;
    while (byte < end) {
        if ((uintptr_t)byte % PAGE == 0 && is_untouched(byte))
            byte += PAGE;
        else if (*byte == 0)
            byte++;
        else
            break;
    }
    *count = (size_t)((byte < end ? byte : end) - (const char *)memory);
    return 0;
}

const oc_port *opconform_port(void)
{
    static const oc_port_memory memory = {.device = device,
                                          .allocate = allocate,
                                          .release = release,
                                          .upload = upload,
                                          .download = download,
                                          .synchronize = synchronize,
                                          .clear = clear,
                                          .count_zeros = count_zeros};
    static const oc_port port = {
        .version = OC_PORT_VERSION, .run = run, .open = open_device, .memory = &memory};
    return &port;
}
