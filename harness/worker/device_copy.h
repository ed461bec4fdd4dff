/* A call's memory on the device of a port that has its own. */
#ifndef HARNESS_DEVICE_COPY_H
#define HARNESS_DEVICE_COPY_H

#include "harness/cases/call.h"
#include "opconform_port.h"

typedef struct {
    oc_port_memory memory;
    void *state;

    /* Each buffer gets an allocation of its exact size, and no canaries, for a sanitizer to watch.
     */
    bool separates_buffers;

    /* Allocations are slow to make, so they are kept for a next call that needs the same. */
    int count;
    struct allocation {
        char *device;
        int64_t start, size; /* What it stands for in the shared memory. */
    } allocations[MAX_BUFFERS];
} device_copy;

/* The shared memory as the command has laid it, with buffer i at at[i]. */
typedef struct {
    char *host;
    int64_t size, at[MAX_BUFFERS];
    const test_call *call;
} laid_memory;

/* Sets `bases` to where the buffers lie on the device. False if that has no room. */
bool device_copy_allocate(device_copy *d, const laid_memory *laid, char *bases[]);
void device_copy_release(device_copy *d);

/* False if the device fails. Holes are not moved if the port can clear and search them. */
bool device_copy_upload(const device_copy *d, const laid_memory *laid);
bool device_copy_download(const device_copy *d, const laid_memory *laid);

#endif
