/* The kernels that the compiler vectorizes, and an instruction set's table. The including file
 * supplies TABLE, rows_8 to rows_64, stream() and fence(). */
#include "optimized/cpu/rows/add.h"
#include "optimized/cpu/rows/template.h"

#define BITS 8
#include "optimized/cpu/rows/loops_template.h"
#define BITS 16
#include "optimized/cpu/rows/loops_template.h"
#define BITS 32
#include "optimized/cpu/rows/loops_template.h"
#define BITS 64
#include "optimized/cpu/rows/loops_template.h"

#ifdef __F16C__
#include "optimized/cpu/rows/conversions.h"
#else
#define convert_in_hardware(step, out, in, count) 0
#endif

#define DEFINE_CAST(name, from, to, ...)                                                           \
    static void name(void *out, const void *const in[], int64_t count, uint64_t constant)          \
    {                                                                                              \
        (void)constant;                                                                            \
        const element_##from *as = in[0];                                                          \
        int64_t done = convert_in_hardware(OC_STEP_##name, out, as, count);                        \
        _Pragma("omp simd") for (int64_t i = done; i < count; i++)((element_##to *)out)[i] =       \
            oc_step_##name(as[i]);                                                                 \
    }
OC_CAST_STEPS(DEFINE_CAST)

#define LIST_CAST(name, ...) name,
const oc_rows TABLE = {
    .by_width = {[1] = &rows_8, [2] = &rows_16, [4] = &rows_32, [8] = &rows_64},
    .loops = {[1] = &loops_8, [2] = &loops_16, [4] = &loops_32, [8] = &loops_64},
    .casts = {NULL, OC_CAST_STEPS(LIST_CAST)},
    .sums = {[OC_FLOAT16] = &sums_float16,
             [OC_BFLOAT16] = &sums_bfloat16,
             [OC_FLOAT32] = &sums_float32,
             [OC_FLOAT64] = &sums_float64},
    .fold = fold,
    .stream = stream,
    .fence = fence,
};
