/* The steps of astype that AVX2 and F16C do better than the compiler. Each function converts whole
 * vectors, and returns how many elements that was. */
#include <immintrin.h>

enum {
    WORDS = 8, /* In a vector. */
    HALVES = 16,
    BYTES = 32,
};

/* The hardware's conversions of float16 are exact, subnormals too, but keep a payload. */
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

/* Rounds to odd at six digits, which float16 holds exactly wherever a float8 is not zero. */
static inline __m128i to_odd_halves(const __m256i *in, float scale)
{
    __m256i bits = _mm256_loadu_si256(in), low = _mm256_set1_epi32((1 << 18) - 1);
    __m256 odd = (__m256)((bits | _mm256_add_epi32(bits & low, low)) & ~low);
    return _mm256_cvtps_ph(odd * scale, _MM_FROUND_TO_NEAREST_INT);
}

/* Scaled to float16's bias, a float8 is the top of a float16. Each comes back sign-extended. */
static inline __m256i to_float8(const __m256i *in, oc_small_float f)
{
    typedef uint16_t lanes __attribute__((vector_size(32)));
    float scale = oc_as_float(oc_power_of_two(f.bias - 15));
    __m256i halves = _mm256_set_m128i(to_odd_halves(in + 1, scale), to_odd_halves(in, scale));
    uint16_t lost = (uint16_t)(10 - f.fraction_bits), below_half = (1 << (lost - 1)) - 1;
    lanes size = (lanes)halves & 0x7fff;
    __m256i rounded = (__m256i)((size + below_half + (size >> lost & 1)) >> lost);
    rounded = _mm256_min_epu16(rounded, _mm256_set1_epi16((short)f.overflow));
    rounded |= _mm256_cmpgt_epi16((__m256i)size, _mm256_set1_epi16(0x7c00)) &
               _mm256_set1_epi16((short)(f.nan ^ f.overflow));
    return rounded | (_mm256_srai_epi16(halves, 15) & _mm256_set1_epi16(-128));
}

static inline int64_t narrow_to_float8(__m256i *out, const __m256i *in, int64_t count,
                                       oc_small_float f)
{
    for (int64_t i = 0; i < count / BYTES; i++, in += BYTES / WORDS) {
        __m256i bytes = _mm256_packs_epi16(to_float8(in, f), to_float8(in + 2, f));
        _mm256_storeu_si256(out + i, _mm256_permute4x64_epi64(bytes, _MM_SHUFFLE(3, 1, 2, 0)));
    }
    return count - count % BYTES;
}

/* The hardware gives INT32_MIN for all that does not fit. */
static inline int64_t truncate_floats(__m256i *out, const float *in, int64_t count)
{
    for (int64_t i = 0; i < count / WORDS; i++, in += WORDS) {
        __m256 values = _mm256_loadu_ps(in);
        __m256i is_above = (__m256i)_mm256_cmp_ps(values, _mm256_set1_ps(0x1p31F), _CMP_GE_OQ);
        __m256i is_number = (__m256i)_mm256_cmp_ps(values, values, _CMP_ORD_Q);
        _mm256_storeu_si256(out + i, (_mm256_cvttps_epi32(values) ^ is_above) & is_number);
    }
    return count - count % WORDS;
}

static inline int64_t clamp_to_bytes(__m256i *out, const __m256i *in, int64_t count, bool is_signed)
{
    /* Packing works within each half of a vector. */
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (int64_t i = 0; i < count / BYTES; i++, in += BYTES / WORDS) {
        __m256i low = _mm256_packs_epi32(_mm256_loadu_si256(in), _mm256_loadu_si256(in + 1));
        __m256i high = _mm256_packs_epi32(_mm256_loadu_si256(in + 2), _mm256_loadu_si256(in + 3));
        __m256i bytes = is_signed ? _mm256_packs_epi16(low, high) : _mm256_packus_epi16(low, high);
        _mm256_storeu_si256(out + i, _mm256_permutevar8x32_epi32(bytes, in_order));
    }
    return count - count % BYTES;
}

OC_INLINE int64_t convert_in_hardware(oc_cast_step step, void *out, const void *in, int64_t count)
{
    switch (step) {
    case OC_STEP_from_float16:
        return widen_halves(out, in, count);
    case OC_STEP_to_float16:
        return narrow_to_halves(out, in, count);
#ifndef __AVX512F__ /* It has masks and narrowing stores, which the compiler knows. */
    case OC_STEP_to_e4m3fn:
        return narrow_to_float8(out, in, count, oc_e4m3fn());
    case OC_STEP_to_e5m2:
        return narrow_to_float8(out, in, count, oc_e5m2());
    case OC_STEP_float_to_int32:
        return truncate_floats(out, in, count);
    case OC_STEP_clamp_to_int8:
    case OC_STEP_clamp_to_uint8:
        return clamp_to_bytes(out, in, count, step == OC_STEP_clamp_to_int8);
#endif
    default:
        return 0;
    }
}
