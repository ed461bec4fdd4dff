/* A benchmark and not a test: what a copysign of 16 elements costs a C program. */
#include "harness/base/base.h"
#include "opconform.h"

#include <math.h>
#include <stdio.h>

enum {
    CALLS = 100000,
    ROUNDS = 50,
};

int main(void)
{
    static float memory[3][16];
    DLTensor tensors[3];
    int64_t length = 16;
    for (int i = 0; i < 3; i++)
        tensors[i] = (DLTensor){memory[i], {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &length, NULL, 0};
    oc_context *context;
    if (oc_context_create(oc_backend_cpu(), &context) != OC_OK)
        return 1;

    double fastest = INFINITY, slowest = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int call = 0; call < CALLS; call++)
            if (oc_copysign(context, &tensors[0], oc_tensor(&tensors[1]), &tensors[2]) != OC_OK)
                die("%s", oc_context_error(context));
        double nanoseconds = 1e9 * (now() - start) / CALLS;
        fastest = fmin(fastest, nanoseconds);
        slowest = fmax(slowest, nanoseconds);
    }
    printf("%.0f to %.0f ns for one call, over %d rounds\n", fastest, slowest, ROUNDS);
    oc_context_destroy(context);
    return 0;
}
