/* The kernels that the compiler vectorizes, and an instruction set's table. The including file
 * supplies TABLE, rows_8 to rows_64, stream(), stream_lines() and fence(). */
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

#if defined(VECTOR_BYTES) && defined(__F16C__)
#include "optimized/cpu/rows/conversions.h"
#else
#define convert_in_hardware(step, out, in, count) 0
#endif

#define DEFINE_CAST(name, from, to, ...)                                                           \
    OC_INLINE void cast_##name(element_##to *out, const element_##from *as, int64_t count)         \
    {                                                                                              \
        int64_t done = convert_in_hardware(OC_STEP_##name, out, as, count);                        \
        _Pragma("omp simd") for (int64_t i = done; i < count; i++) out[i] = oc_step_##name(as[i]); \
    }                                                                                              \
    static void name(void *out, const void *const in[], int64_t count, uint64_t constant)          \
    {                                                                                              \
        (void)constant;                                                                            \
        cast_##name(out, in[0], count);                                                            \
    }                                                                                              \
    static void name##_streamed(void *out, const void *const in[], int64_t count,                  \
                                uint64_t constant, const int64_t *distance)                        \
    {                                                                                              \
        (void)constant;                                                                            \
        const element_##from *as = in[0];                                                          \
        for (int64_t at = 0; at < count; at += OC_SPAN) {                                          \
            if (distance)                                                                          \
                oc_ask_ahead(as + at, OC_SPAN * sizeof *as, *distance);                            \
            _Alignas(OC_LINE_BYTES) element_##to span[OC_SPAN];                                    \
            cast_##name(span, as + at, OC_SPAN);                                                   \
            stream_lines((element_##to *)out + at, span, sizeof span);                             \
        }                                                                                          \
    }
OC_CAST_STEPS(DEFINE_CAST)

#define LIST_CAST(name, ...) {name, name##_streamed},
const oc_rows TABLE = {
    .by_width = {[1] = &rows_8, [2] = &rows_16, [4] = &rows_32, [8] = &rows_64},
    .loops = {[1] = &loops_8, [2] = &loops_16, [4] = &loops_32, [8] = &loops_64},
    .casts = {{0}, OC_CAST_STEPS(LIST_CAST)},
    .sums = {[OC_FLOAT16] = &sums_float16,
             [OC_BFLOAT16] = &sums_bfloat16,
             [OC_FLOAT32] = &sums_float32,
             [OC_FLOAT64] = &sums_float64},
    .fold = fold,
    .stream = stream,
    .fence = fence,
};
