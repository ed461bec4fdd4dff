#include "core/bits.h"
#include "optimized/cpu/rows/add.h"
#include "optimized/cpu/rows/template.h"

#include <immintrin.h>

#define VECTOR_BYTES 32
#define WIDEN_MASK(bits) PASTE(widen_mask, _, bits)
#define INTERLEAVE_LOW(bits) PASTE(_mm256_unpacklo, _epi, bits)
#define INTERLEAVE_HIGH(bits) PASTE(_mm256_unpackhi, _epi, bits)

typedef __m256i native;

static inline void store_streaming(void *aligned, native value)
{
    _mm256_stream_si256(aligned, value);
}

/* 16 bytes from each of several addresses, `stride` apart. */
static inline native load_slices(const char *first, int64_t stride)
{
    return _mm256_loadu2_m128i((const void *)(first + stride), (const void *)first);
}

static inline native widen_mask_8(const void *mask)
{
    return _mm256_loadu_si256(mask);
}

static inline native widen_mask_16(const void *mask)
{
    return _mm256_cvtepi8_epi16(_mm_loadu_si128(mask));
}

static inline native widen_mask_32(const void *mask)
{
    return _mm256_cvtepi8_epi32(_mm_cvtsi64_si128((int64_t)oc_load_bits(mask, 8)));
}

static inline native widen_mask_64(const void *mask)
{
    return _mm256_cvtepi8_epi64(_mm_cvtsi32_si128((int)oc_load_bits(mask, 4)));
}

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

const oc_rows oc_rows_avx2 = {
    .by_width = {[1] = &rows_8, [2] = &rows_16, [4] = &rows_32, [8] = &rows_64},
    .add = ADD_KERNELS,
    .fence = fence,
};
