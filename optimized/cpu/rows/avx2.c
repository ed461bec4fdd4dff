#include "core/bits.h"

#include <immintrin.h>

#define TABLE oc_rows_avx2
#define VECTOR_BYTES 32
#define INTERLEAVE(half, bits) PASTE(_mm256_unpack, half##_epi, bits)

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

#include "optimized/cpu/rows/vector.h"
