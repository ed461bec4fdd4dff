/* The body of a vector instruction set's table. The including file supplies VECTOR_BYTES, `native`,
 * store_streaming(), load_slices(), INTERLEAVE and TABLE. */
#include "optimized/cpu/rows/rows.h"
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

static void stream(void *to, const void *from, int64_t bytes)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES)
        store_streaming((char *)to + i, (native)load_8(from, i));
}

#include "optimized/cpu/rows/table.h"
