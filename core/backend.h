/* What a backend implements.
 *
 * core/ has already checked the arguments and copied away any input that overlaps an output. What
 * remains is an input that is the very same view as its output, element for element.
 * A backend allocates whatever it needs before its first write.
 */
#ifndef OC_CORE_BACKEND_H
#define OC_CORE_BACKEND_H

#include "core/view.h"

/* The slices that index_fill selects. */
typedef struct {
    int axis;
    int64_t count;
    const int64_t *positions; /* In host memory and in [0, length), but unsorted and repeating. */
} oc_selection;

typedef struct {
    oc_element_function element; /* Either this */
    oc_block_function block;     /* or this. */
    void *user;
} oc_function;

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
    oc_status (*zero)(oc_context *context, const oc_view *out);

    /* x and y have out's shape. With `y` NULL, the sign is that of a number. */
    oc_status (*copysign)(oc_context *context, const oc_view *x, const oc_view *y, bool negative,
                          const oc_view *out);

    /* y has dout's shape, or is NULL as above. x and dx have dout's rank, and length 1 on the axes
     * to sum over. */
    oc_status (*copysign_grad)(oc_context *context, const oc_view *x, const oc_view *y,
                               bool negative, const oc_view *dout, const oc_view *dx);

    oc_status (*index_fill)(oc_context *context, const oc_view *x, const oc_selection *selection,
                            uint64_t value_bits, const oc_view *out);

    /* dvalue may be NULL. It may overlap dout, so it is written last. */
    oc_status (*index_fill_grad)(oc_context *context, const oc_view *dout,
                                 const oc_selection *selection, const oc_view *dx,
                                 const oc_view *dvalue);

    oc_status (*apply)(oc_context *context, const oc_view *x, const oc_function *f,
                       const oc_view *out);
};

#endif
