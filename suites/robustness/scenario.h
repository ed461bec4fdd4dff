/* A seeded call of the library. Each operand has a mapping of its own, and one end of it touches a
 * page that cannot be read. */
#ifndef SUITES_SCENARIO_H
#define SUITES_SCENARIO_H

#include "core/context.h"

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
    int operation, axis;
    const oc_dtype *dtype;
    bool has_number, has_sums;
    guarded_tensor x, other, index, dout, first, second; /* `other` is y or the value. */
} scenario;

void scenario_make(scenario *s, uint64_t seed);
void scenario_release(scenario *s);
oc_status scenario_run(scenario *s, oc_context *context);

/* Whether all their memory is the same. Sums may differ in the sign of a zero and in a NaN's bits.
 */
bool scenario_equal(const scenario *a, const scenario *b);

/* Makes a CPU context split small tensors over threads, and on odd turns stream their stores. */
void scenario_tune(oc_context *context, int threads, uint64_t turn);

#endif
