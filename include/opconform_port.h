/* The interface between the opconform command and an implementation under test, its "port".
 *
 * A port is a table of functions. Operations are named by string and take tagged, positional
 * arguments, so a new operation does not change this header. Nothing here needs linking.
 * OC_PORT_VERSION rises when a plug-in must be rebuilt. What a function is given lasts only until
 * it returns.
 */
#ifndef OPCONFORM_PORT_H
#define OPCONFORM_PORT_H

#include "opconform_dlpack.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OC_PORT_VERSION 3
#define OC_PORT_MESSAGE_SIZE 512

typedef enum {
    OC_PORT_OK,
    OC_PORT_REFUSED,     /* The arguments are wrong, or the function argument failed. */
    OC_PORT_UNSUPPORTED, /* Not implemented. From open(): the port cannot run on this machine. */
    OC_PORT_BROKEN,      /* Anything else: no memory, a device error. Never taken for a refusal. */
} oc_port_result;

/* A function argument, in exactly one of two forms. Both return 0, or a status of their own. */
typedef struct {
    const char *name;
    int (*element)(const void *in, void *out, void *user);
    int (*block)(const void *in, void *out, int64_t count, void *stream, void *user);
    void *user;
} oc_port_function;

typedef enum {
    OC_PORT_NONE,
    OC_PORT_BOOL,
    OC_PORT_INT,
    OC_PORT_FLOAT,
    OC_PORT_TENSOR,
    OC_PORT_FUNCTION,
    OC_PORT_DTYPE,
    OC_PORT_TUPLE,
    OC_PORT_WORD,
} oc_port_kind;

/* The members that `kind` does not name are zero. */
typedef struct {
    oc_port_kind kind;
    bool needs_grad;
    int64_t integer; /* Also holds a bool. */
    double real;
    const DLTensor *tensor; /* Always has strides. Its first element is at data + byte_offset. */
    const oc_port_function *function;
    DLDataType dtype;
    int count; /* Of a tuple's integers. */
    const int64_t *integers;
    const char *word;
} oc_port_argument;

typedef struct oc_port_call oc_port_call;
struct oc_port_call {
    const char *operation;
    int argument_count;
    const oc_port_argument *const *arguments;

    /* Returns the tensor to write result number `position` to. It may be strided, and may overlap
     * the arguments. NULL if no such tensor can be made. In-place operations ask for none. */
    const DLTensor *(*output)(oc_port_call *call, int position, DLDataType dtype, int rank,
                              const int64_t *shape);

    /* Set by the port when it does not return OC_PORT_OK. */
    char message[OC_PORT_MESSAGE_SIZE];
    int function_status; /* What its caller would get back from a failing function argument. */

    /* A benchmark is repeating a call that has been judged, and waits for the
     * device after each batch. */
    bool is_repeated;
};

typedef struct {
    const char *variant; /* What follows the colon in the port's name, or "". */
    int threads;         /* 0 leaves the choice to the port. */

    /* Each --port-option KEY=VALUE that has not been taken. One that is left after open(), by every
     * port of the run, is refused. */
    int option_count;
    const char **option_keys;
    const char **option_values;

    /* Set by open(): on success the port's version or device, else the cause of the failure. */
    char message[OC_PORT_MESSAGE_SIZE];
} oc_port_setup;

/* Removes an option from the setup, and returns its value. NULL if it is not there. */
static inline const char *oc_port_take_option(oc_port_setup *setup, const char *key)
{
    for (int i = 0; i < setup->option_count; i++) {
        if (strcmp(setup->option_keys[i], key) == 0) {
            const char *value = setup->option_values[i];
            setup->option_count--;
            setup->option_keys[i] = setup->option_keys[setup->option_count];
            setup->option_values[i] = setup->option_values[setup->option_count];
            return value;
        }
    }
    return NULL;
}

/* For a port whose tensors are not in host memory. Functions that return int return 0 on success.
 * Before a call all its buffers are uploaded, with their canaries; afterwards, downloaded. */
typedef struct {
    DLDevice (*device)(void *state);
    void *(*allocate)(void *state, size_t bytes);
    void (*release)(void *state, void *memory);
    int (*upload)(void *state, void *memory, const void *host, size_t bytes);
    int (*download)(void *state, void *host, const void *memory, size_t bytes);
    int (*synchronize)(void *state);

    /* Both or neither: the device's own clock, for benchmarks in which every port has one.
     * stop_timer() waits for the device, and gives the time since start_timer(). */
    int (*start_timer)(void *state);
    int (*stop_timer)(void *state, double *seconds);

    /* Both or neither. With them, the gigabytes of zeros in a sparse buffer are
     * not moved. They get whole blocks of 256 bytes from an allocation. count_zeros() gives how
     * many bytes at the start are zero, and may round that down to a whole block. */
    int (*clear)(void *state, void *memory, size_t bytes);
    int (*count_zeros)(void *state, const void *memory, size_t bytes, size_t *count);
} oc_port_memory;

/* What a port can be asked. Cases that need a feature which it lacks are left out of its run. */
enum {
    OC_PORT_ELEMENT_FUNCTIONS = 1 << 0,
    OC_PORT_BLOCK_FUNCTIONS = 1 << 1,
    OC_PORT_DESTINATIONS = 1 << 2, /* Outputs that are strided or overlap something. */
};

typedef struct {
    uint32_t version; /* OC_PORT_VERSION */
    uint32_t features;
    oc_port_result (*run)(void *state, oc_port_call *call);

    /* The rest may be NULL. */
    oc_port_result (*open)(oc_port_setup *setup, void **state);
    void (*close)(void *state);
    const oc_port_memory *memory;
} oc_port;

/* A plug-in is a shared library that defines this function. */
__attribute__((visibility("default"))) const oc_port *opconform_port(void);

#ifdef __cplusplus
}
#endif

#endif
