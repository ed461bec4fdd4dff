/* Which expression or cast an elementwise call needs, and of which operands. */
#ifndef OC_OPTIMIZED_FORMULA_H
#define OC_OPTIMIZED_FORMULA_H

#include "optimized/casts.h"
#include "optimized/expressions.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "core/call.h"

enum {
    OC_INPUTS = 3,
    OC_MOST_STEPS = 3,
};

typedef struct {
    oc_expression expression;
    uint64_t constant;
    int step_count; /* Unless 0, it is a cast, and has no expression. */
    oc_cast_step steps[OC_MOST_STEPS];
    const oc_view *inputs[OC_INPUTS]; /* a, b and c. NULL for one that is not used. */
    bool is_number[OC_INPUTS];
} oc_formula;

oc_formula oc_formula_of_result(const oc_call *call);

/* Of a cast to any dtype but bool. It returns how many steps there are, and 0 for a copy. */
int oc_cast_route(const oc_dtype *from, const oc_dtype *to, oc_cast_step steps[OC_MOST_STEPS]);

/* X(the operation, the terms of its first gradient, those of its second, their inputs) */
#define OC_GRADIENTS(X)                                                                            \
    X(copysign, copysign_term, zero, DOUT, 1, 2)                                                   \
    X(negative, flip_sign, zero, DOUT)                                                             \
    X(abs, abs_term, zero, DOUT, 1)                                                                \
    X(where, keep, drop, DOUT, UNUSED, 1)                                                          \
    X(masked_fill, drop, keep, DOUT, UNUSED, 2)

/* The terms of gradient number `which`. Unless they are zero, a is dout and both gradients have the
 * same inputs. */
oc_formula oc_formula_of_terms(const oc_call *call, int which);

static inline bool oc_formula_is(const oc_formula *formula, oc_expression expression)
{
    return formula->step_count == 0 && formula->expression == expression;
}

#ifdef __cplusplus
}
#endif

#endif
