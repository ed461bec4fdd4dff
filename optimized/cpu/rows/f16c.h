/* The hardware's conversions of float16. They are exact, subnormals too, but keep a payload. */
#include <immintrin.h>

#define CONVERT_IN_HARDWARE(step, out, in, count)                                                  \
    ((step) == OC_STEP_from_float16 ? widen_halves(out, (const void *)(in), count)                 \
     : (step) == OC_STEP_to_float16 ? narrow_to_halves(out, (const void *)(in), count)             \
                                    : 0)

enum {
    HALVES = 16 /* In a vector. */
};

static inline __m256i without_payloads(__m256i halves)
{
    __m256i sizes = halves & _mm256_set1_epi16(0x7fff);
    __m256i is_nan = _mm256_cmpgt_epi16(sizes, _mm256_set1_epi16(0x7c00));
    return halves ^ (is_nan & (sizes ^ _mm256_set1_epi16(0x7e00)));
}

static inline int64_t widen_halves(float *out, const __m256i *in, int64_t count)
{
    for (int64_t i = 0; i < count / HALVES; i++, out += HALVES) {
        __m256i halves = without_payloads(_mm256_loadu_si256(in + i));
        _mm256_storeu_ps(out, _mm256_cvtph_ps(_mm256_castsi256_si128(halves)));
        _mm256_storeu_ps(out + HALVES / 2, _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1)));
    }
    return count - count % HALVES;
}

static inline int64_t narrow_to_halves(__m256i *out, const float *in, int64_t count)
{
    for (int64_t i = 0; i < count / HALVES; i++, in += HALVES) {
        __m128i low = _mm256_cvtps_ph(_mm256_loadu_ps(in), _MM_FROUND_TO_NEAREST_INT);
        __m128i high = _mm256_cvtps_ph(_mm256_loadu_ps(in + HALVES / 2), _MM_FROUND_TO_NEAREST_INT);
        _mm256_storeu_si256(out + i, without_payloads(_mm256_set_m128i(high, low)));
    }
    return count - count % HALVES;
}
