/* The body of a vector instruction set's table. The including file supplies VECTOR_BYTES, `native`,
 * store_streaming(), fence(), load_slices(), INTERLEAVE and TABLE. */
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

OC_INLINE void stream_lines(void *to, const void *from, int64_t bytes)
{
#pragma GCC unroll 16
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES)
        store_streaming((char *)to + i, (native)load_8(from, i));
}

static void stream(void *to, const void *from, int64_t bytes)
{
    int64_t i = (int64_t)(-(uintptr_t)to % OC_LINE_BYTES);
    if (i > 0)
        memcpy(to, from, (size_t)(i < bytes ? i : bytes));
    for (; i + OC_LINE_BYTES <= bytes; i += OC_LINE_BYTES)
        stream_lines((char *)to + i, (const char *)from + i, OC_LINE_BYTES);
    if (i < bytes)
        memcpy((char *)to + i, (const char *)from + i, (size_t)(bytes - i));
}

#include "optimized/cpu/rows/table.h"
