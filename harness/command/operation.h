/* All that the harness is told about the operations. */
#ifndef HARNESS_OPERATION_H
#define HARNESS_OPERATION_H

#include "harness/cases/builder.h"

typedef struct workload workload;
struct workload {
    const char *operation;
    const char *what;

    /* Builds the call for operands of about `operand_bytes`, and returns the least memory traffic
     * that it needs, in whole cache lines. */
    int64_t (*build)(builder *b, const workload *w, int64_t operand_bytes);
    const char *dtype;
    int parameters[3];
    bool swept; /* Also timed over a range of sizes. */
};

typedef struct fuzzer fuzzer;

/* An operation with its in-place form and its gradient. */
typedef struct {
    const char *const *names; /* NULL-terminated, as is the next. */

    /* For each name, a Python function of that name: the call as NumPy's users would write it. */
    const char *const *python;

    const workload *workloads; /* Up to one whose operation is NULL. */

    /* Builds a random call of b->operation. */
    void (*fuzz)(builder *b, fuzzer *f);

    /* The library's binding. `context` is an oc_context. */
    int (*run)(void *context, oc_port_call *call);
} operation_family;

typedef struct {
    const operation_family *const *operations; /* NULL-terminated. */

    /* Python source that defines f as the named function of the catalogue. NULL if there is none.
     */
    const char *(*python_function)(const char *name);

    /* Builds one of the plain copies that `limit` is the fastest of. False past the last. */
    bool (*build_limit)(builder *b, int method, int64_t traffic);
} operation_table;

#endif
