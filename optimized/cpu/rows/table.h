/* The casts, and an instruction set's table. The including file supplies TABLE, loops.h, rows_8 to
 * rows_64, and fence(). */
#include "optimized/cpu/rows/add.h"

#if VECTOR_BYTES > 16 && defined(__F16C__)
#include "optimized/cpu/rows/conversions.h"
#else
#define convert_in_hardware(step, out, in, count) 0
#endif

#define DEFINE_CAST(name, from, to, ...)                                                           \
    OC_INLINE void name##_loop(void *out, const void *a, const void *b, const void *c,             \
                               int64_t count, uint64_t k)                                          \
    {                                                                                              \
        (void)b, (void)c, (void)k;                                                                 \
        int64_t done = convert_in_hardware(OC_STEP_##name, out, a, count);                         \
        _Pragma("omp simd") for (int64_t i = done; i < count; i++)                                 \
        {                                                                                          \
            ((element_##to *)out)[i] = oc_step_##name(((const element_##from *)a)[i]);             \
        }                                                                                          \
    }                                                                                              \
    DEFINE_ROW_KERNEL(name, name##_loop, element_##to, element_##from, element_##from)
OC_CAST_STEPS(DEFINE_CAST)

static void take_lines(char *to, const char *lines, const int32_t *positions, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * OC_LINE_BYTES, lines + (int64_t)positions[i] * OC_LINE_BYTES,
               OC_LINE_BYTES);
}

#define LIST_CAST(name, ...) name,
const oc_rows TABLE = {
    .by_width = {[1] = &rows_8, [2] = &rows_16, [4] = &rows_32, [8] = &rows_64},
    .loops = {[1] = &loops_8, [2] = &loops_16, [4] = &loops_32, [8] = &loops_64},
    .casts = {NULL, OC_CAST_STEPS(LIST_CAST)},
    .sums = {[OC_FLOAT16] = &sums_float16,
             [OC_BFLOAT16] = &sums_bfloat16,
             [OC_FLOAT32] = &sums_float32,
             [OC_FLOAT64] = &sums_float64},
    .take_lines = take_lines,
    .fold = fold,
    .fence = fence,
};
