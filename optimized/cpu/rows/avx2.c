#include <immintrin.h>
#include <stdint.h>

#define TABLE oc_rows_avx2
#define NARROWER oc_rows_portable
#define VECTOR_BYTES 32
#define INTERLEAVE(half, bits) PASTE(_mm256_unpack, half##_epi, bits)

typedef __m256i native;

static inline void store_streaming(void *aligned, native value)
{
    _mm256_stream_si256(aligned, value);
}

static void fence(void)
{
    _mm_sfence();
}

/* 16 bytes from each of several addresses, `stride` apart. */
static inline native load_slices(const char *first, int64_t stride)
{
    return _mm256_loadu2_m128i((const void *)(first + stride), (const void *)first);
}

/* Transposes the 16-byte slices of as many vectors as each has. */
static inline void turn_slices(native v[2])
{
    native low = _mm256_permute2x128_si256(v[0], v[1], 0x20);
    v[1] = _mm256_permute2x128_si256(v[0], v[1], 0x31);
    v[0] = low;
}

#include "optimized/cpu/rows/vector.h"
