#include <immintrin.h>
#include <stdint.h>

#define TABLE oc_rows_avx512
#define NARROWER oc_rows_avx2
#define VECTOR_BYTES 64
#define INTERLEAVE(half, bits) PASTE(_mm512_unpack, half##_epi, bits)

typedef __m512i native;

static inline void store_streaming(void *aligned, native value)
{
    _mm512_stream_si512(aligned, value);
}

static void fence(void)
{
    _mm_sfence();
}

/* 16 bytes from each of several addresses, `stride` apart. */
static inline native load_slices(const char *first, int64_t stride)
{
    native slices = _mm512_castsi128_si512(_mm_loadu_si128((const void *)first));
    slices = _mm512_inserti32x4(slices, _mm_loadu_si128((const void *)(first + stride)), 1);
    slices = _mm512_inserti32x4(slices, _mm_loadu_si128((const void *)(first + 2 * stride)), 2);
    return _mm512_inserti32x4(slices, _mm_loadu_si128((const void *)(first + 3 * stride)), 3);
}

/* Transposes the 16-byte slices of as many vectors as each has. */
static inline void turn_slices(native v[4])
{
    native even01 = _mm512_shuffle_i32x4(v[0], v[1], 0x88),
           odd01 = _mm512_shuffle_i32x4(v[0], v[1], 0xdd);
    native even23 = _mm512_shuffle_i32x4(v[2], v[3], 0x88),
           odd23 = _mm512_shuffle_i32x4(v[2], v[3], 0xdd);
    v[0] = _mm512_shuffle_i32x4(even01, even23, 0x88);
    v[1] = _mm512_shuffle_i32x4(odd01, odd23, 0x88);
    v[2] = _mm512_shuffle_i32x4(even01, even23, 0xdd);
    v[3] = _mm512_shuffle_i32x4(odd01, odd23, 0xdd);
}

#include "optimized/cpu/rows/vector.h"
