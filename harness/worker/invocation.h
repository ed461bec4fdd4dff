/* One request, turned into the call that a C port gets. */
#ifndef HARNESS_INVOCATION_H
#define HARNESS_INVOCATION_H

#include "harness/cases/call.h"
#include "harness/cases/rotation.h"
#include "harness/worker/worker.h"

enum {
    LONGEST_TUPLE = 2 * MAX_RANK
};

typedef struct {
    oc_port_call public; /* First, so that output() can find the rest. */
    test_call parsed;
    const oc_port *port;
    void *state;
    DLDevice device;
    char *bases[MAX_BUFFERS];

    oc_port_argument arguments[MAX_ARGUMENTS];
    const oc_port_argument *argument_pointers[MAX_ARGUMENTS];
    DLTensor tensors[MAX_ARGUMENTS];
    int64_t tuples[MAX_ARGUMENTS][LONGEST_TUPLE];
    oc_port_function function;
    function_state function_state;
    bool device_failed;

    /* Where the buffers lie in a benchmark's first call, and how later calls move on. */
    char *first_bases[MAX_BUFFERS];
    rotation rotation;

    struct result {
        bool asked;
        view *place; /* Where the case wants it, if anywhere. */
        view spare;  /* Used instead if the port asks for another shape or dtype. */
        void *spare_memory;
        size_t spare_size;
        DLTensor tensor;
    } results[MAX_OUTPUTS];
} invocation;

/* `in` is zeroed but for `parsed`. `bases` is where the port can reach the buffers. */
bool invocation_prepare(invocation *in, const json_t *request, const worker_table *table,
                        const oc_port *port, void *state, char *const bases[], problem *p);

/* Points the arguments at where they lie in call number `turn` of a benchmark. */
void invocation_turn(invocation *in, int64_t turn);

oc_port_result invocation_run(invocation *in);

/* Adds the results' shapes and dtypes, and what the function argument saw. */
void invocation_report(const invocation *in, json_t *reply);

void invocation_release(invocation *in);

#endif
