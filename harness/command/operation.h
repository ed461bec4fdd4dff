/* All that the harness is told about the operations. */
#ifndef HARNESS_OPERATION_H
#define HARNESS_OPERATION_H

#include "harness/cases/builder.h"
#include "harness/conditions/rules.h"

enum {
    LARGE_BYTES = 64 << 20 /* Operands of this size must not be found in the cache. */
};

/* The least that a call must move, in bytes of whole cache lines. */
typedef struct {
    int64_t read, written;
    int64_t updated; /* Read, and written back to the same place. */
} traffic;

static inline int64_t traffic_bytes(traffic t)
{
    return t.read + t.written + 2 * t.updated;
}

typedef struct workload workload;
struct workload {
    const char *operation;
    const char *what;

    /* Builds the call for operands of about `operand_bytes`. */
    traffic (*build)(builder *b, const workload *w, int64_t operand_bytes);
    const char *dtype;
    int parameters[2];
    bool swept;               /* Also timed over a range of sizes. */
    bool chained;             /* The next call reads the result, as its first argument. */
    const char *result_dtype; /* Of a cast. */
};

/* An operation with its in-place form and its gradient. */
typedef struct {
    operation_rules rules;

    /* For each form, a Python function of its name: the call as NumPy's users would write it. */
    const char *const *python;

    const workload *workloads; /* Up to one whose operation is NULL. */
} operation_family;

typedef struct {
    const operation_family *const *operations; /* NULL-terminated. */

    /* Python source that defines f as the named function of the catalogue. NULL if there is none.
     */
    const char *(*python_function)(const char *name);

    /* Builds one of the plain loops that `limit` is the fastest of. False past the last. */
    bool (*build_limit)(builder *b, int method, traffic t, bool on_device);
    int64_t (*last_level_cache_bytes)(void);
} operation_table;

/* The family that has a form of that name, and which form it is. NULL if there is none. */
static inline const operation_family *family_of_operation(const operation_table *table,
                                                          const char *name, oc_form *form)
{
    for (const operation_family *const *each = table->operations; *each; each++)
        for (*form = 0; *form < OC_FORM_COUNT; ++*form)
            if ((*each)->rules.signature->names[*form] &&
                equal((*each)->rules.signature->names[*form], name))
                return *each;
    return NULL;
}

#endif
