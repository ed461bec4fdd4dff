/* Scalar loops over elements that lie apart. One pass beats gathering them for a vector loop. */
#include "optimized/cpu/rows/rows.h"
#include "optimized/cpu/rows/template.h"

#define DEFINE_STRIDED(name, From, Third, Result, expression)                                      \
    static void name(char *out, const char *const in[], const int64_t strides[], int64_t count,    \
                     uint64_t constant)                                                            \
    {                                                                                              \
        const char *as = in[0], *bs = in[1], *cs = in[2];                                          \
        const int64_t step = strides[0], a_step = strides[1], b_step = strides[2],                 \
                      c_step = strides[3];                                                         \
        _Pragma("GCC unroll 8") for (int64_t i = 0; i < count; i++)                                \
        {                                                                                          \
            From a = *(const From *)(as + i * a_step), b = *(const From *)(bs + i * b_step);       \
            From k = (From)constant;                                                               \
            Third c = *(const Third *)(cs + i * c_step);                                           \
            (void)a, (void)b, (void)c, (void)k;                                                    \
            *(Result *)(out + i * step) = (Result)(expression);                                    \
        }                                                                                          \
    }

#define DEFINE_EXPRESSION(name, Result, Third, expression)                                         \
    DEFINE_STRIDED(SIZED(name), element, Third, Result, expression)
#define LIST_EXPRESSION(name, ...) SIZED(name),
#define DEFINE_EXPRESSIONS                                                                         \
    OC_EXPRESSIONS(DEFINE_EXPRESSION)                                                              \
    static oc_strided_loop *const SIZED(expressions)[] = {OC_EXPRESSIONS(LIST_EXPRESSION)};

#define BITS 8
DEFINE_EXPRESSIONS
#undef BITS
#define BITS 16
DEFINE_EXPRESSIONS
#undef BITS
#define BITS 32
DEFINE_EXPRESSIONS
#undef BITS
#define BITS 64
DEFINE_EXPRESSIONS

oc_strided_loop *const *const oc_strided_expressions[9] = {
    [1] = expressions_8, [2] = expressions_16, [4] = expressions_32, [8] = expressions_64};
