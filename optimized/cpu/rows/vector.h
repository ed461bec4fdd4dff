/* The body of a vector instruction set's table. The including file supplies VECTOR_BYTES, `native`,
 * store_streaming(), load_slices(), widen_mask_8() to _64(), INTERLEAVE and TABLE. */
#include "core/bits.h"
#include "optimized/cpu/rows/add.h"
#include "optimized/cpu/rows/template.h"

#define BITS 8
#include "optimized/cpu/rows/vector_template.h"
#define BITS 16
#include "optimized/cpu/rows/vector_template.h"
#define BITS 32
#include "optimized/cpu/rows/vector_template.h"
#define BITS 64
#include "optimized/cpu/rows/vector_template.h"

static void fence(void)
{
    _mm_sfence();
}

const oc_rows TABLE = {
    .by_width = {[1] = &rows_8, [2] = &rows_16, [4] = &rows_32, [8] = &rows_64},
    .add = ADD_KERNELS,
    .fold = fold,
    .fence = fence,
};
