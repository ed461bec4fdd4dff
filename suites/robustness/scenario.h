/* A seeded call of the library. Each operand has a mapping of its own, and one end of it touches a
 * page that cannot be read. */
#ifndef SUITES_SCENARIO_H
#define SUITES_SCENARIO_H

#include "core/request.h"

enum {
    SCENARIO_RANK = 4,
};

typedef struct {
    DLTensor tensor;
    int64_t shape[SCENARIO_RANK], strides[SCENARIO_RANK];
    char *mapping, *memory; /* The second is the lowest element. */
    size_t mapping_bytes, bytes;
} guarded_tensor;

typedef struct {
    uint64_t state;
    const oc_signature *signature;
    oc_form form;
    int axis;
    const oc_dtype *dtype, *result_dtype;
    bool has_number, has_blocks;
    bool is_loose; /* The results may differ in the sign of a zero and in a NaN's bits. */
    guarded_tensor operands[OC_MOST_OPERANDS], dout, outputs[OC_MOST_GRADIENTS];
} scenario;

void scenario_make(scenario *s, uint64_t seed);
void scenario_release(scenario *s);
oc_status scenario_run(scenario *s, oc_context *context);

/* Whether all their memory is the same. */
bool scenario_equal(const scenario *a, const scenario *b);

/* Makes a CPU context split small tensors over threads. The seed picks the rest of what depends on
 * the processor: streaming, the size of the cache, and read-ahead. */
void scenario_tune(oc_context *context, int threads, uint64_t seed);

#endif
