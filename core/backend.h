/* What a backend implements. */
#ifndef OC_CORE_BACKEND_H
#define OC_CORE_BACKEND_H

#include "core/call.h"
#include "opconform_port.h"

typedef oc_status oc_kernel(oc_context *context, const oc_call *call);

struct oc_backend {
    const char *name;
    DLDeviceType device;
    const void *kernels; /* The backend's own. */

    /* Optional: sets the backend's defaults and state in a new context, and frees that state. */
    oc_status (*prepare)(oc_context *context);
    void (*finish)(oc_context *context);

    /* Optional: device memory. Without them, memory is the host's. */
    oc_status (*allocate)(oc_context *context, size_t bytes, void **memory);
    oc_status (*release)(oc_context *context, void *memory, oc_status so_far);
    oc_status (*download)(oc_context *context, const oc_view *from, void *dense_host);

    oc_status (*copy)(oc_context *context, const oc_view *from, const oc_view *to);

    /* Before its first write, it checks the indices and allocates whatever it needs. */
    oc_kernel *run;

    /* Optional: makes the call of an operation that has no signature. */
    oc_status (*run_by_name)(oc_context *context, oc_port_call *call);
};

#endif
