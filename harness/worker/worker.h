/* The C worker, which serves a built-in port or a plug-in. */
#ifndef HARNESS_WORKER_H
#define HARNESS_WORKER_H

#include "harness/cases/element.h"

#include <pthread.h>

/* What a function argument gets as `user`. It starts afresh for every call. */
typedef struct {
    const element_type *type;
    int64_t parameter;
    uint64_t memory; /* The function's own. */

    /* Kept by function_note_call(), which an element function calls first. */
    int64_t calls;
    pthread_t caller;
    bool left_caller;
} function_state;

/* Returns the number of earlier calls. */
static inline int64_t function_note_call(function_state *state)
{
    state->left_caller |= !pthread_equal(pthread_self(), state->caller);
    return state->calls++;
}

typedef struct {
    /* NULL if there is no built-in port of that name. */
    const oc_port *(*find_port)(const char *name);

    /* Sets f->element and f->block, as far as it has them, for the function f->name. */
    void (*find_function)(oc_port_function *f, const element_type *type);

    /* Optional: false if a built-in port lacks the whole function. */
    bool (*has_function)(const oc_port *port, const char *name);

    const char *limit; /* The port that measures its device's memory limit. NULL on the host. */
    bool emulated;     /* Its device is not real, so it must not be timed. */
} worker_table;

int worker_main(const worker_table *table);

#endif
