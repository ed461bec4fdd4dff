/* The context, its error message and its memory. */
#ifndef OC_CORE_CONTEXT_H
#define OC_CORE_CONTEXT_H

#include "core/backend.h"

/* Returns from the calling function if `call` fails. */
#define OC_TRY(call)                                                                               \
    do {                                                                                           \
        oc_status tried = (call);                                                                  \
        if (tried != OC_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

enum {
    OC_MOST_THREADS = 1024
};

struct oc_context {
    const oc_backend *backend;
    int device_id; /* Of every tensor, unless they are the host's. */
    int threads;
    int64_t streaming_threshold, default_streaming_threshold;
    int64_t bytes_per_thread; /* The least traffic for which another thread is worth waking. */
    int64_t core_cache_bytes; /* The largest cache that a core has to itself. */
    int64_t read_ahead;       /* The distance of a lead. */
    void *stream;
    void *backend_state;
    const char *operation; /* Prefixes the error message. */
    char error[512];
};

/* Starts a public call. Fails only when there is no context. */
static inline oc_status oc_begin(oc_context *context, const char *operation)
{
    if (!context)
        return OC_ERROR_ARGUMENT;
    context->operation = operation;
    return OC_OK;
}

static inline bool oc_is_own_device(const oc_context *context, DLDevice device)
{
    return device.device_type == context->backend->device &&
           (device.device_type == kDLCPU || device.device_id == context->device_id);
}

void oc_set_error(oc_context *context, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Macros, so that a static analyzer sees which status they yield. */
#define OC_FAIL(context, status, ...) (oc_set_error(context, __VA_ARGS__), status)
#define OC_REFUSE(context, ...) OC_FAIL(context, OC_ERROR_ARGUMENT, __VA_ARGS__)

/* Passes on the status with which apply's function ended. */
static inline oc_status oc_function_status(oc_context *context, int status)
{
    return status == 0 ? OC_OK : OC_FAIL(context, status, "f failed with status %d", status);
}

static inline oc_status oc_refuse_operation(oc_context *context, const char *name)
{
    return OC_FAIL(context, OC_ERROR_UNSUPPORTED, "there is no operation %s", name);
}

/* Refuses an index whose element at that row-major `position` is outside the axis. */
oc_status oc_refuse_index(oc_context *context, int rank, int64_t position, int64_t value, int axis,
                          int64_t length);

/* Host memory, to be freed with free(). NULL, with the message set, means OC_ERROR_MEMORY. */
void *oc_host_allocate(oc_context *context, int64_t count, size_t size);

/* Copies a view in the backend's memory to a row-major array in the host's. */
oc_status oc_download(oc_context *context, const oc_view *from, void *dense_host);

/* The bits of the only element of a view in the backend's memory. */
oc_status oc_download_scalar(oc_context *context, const oc_view *from, uint64_t *bits);

#endif
