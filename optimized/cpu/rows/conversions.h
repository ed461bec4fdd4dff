/* The steps of astype that x86's instructions do better than the compiler. Each function converts
 * whole vectors, and returns how many elements that was. */
#include <immintrin.h>

enum {
    WORDS = VECTOR_BYTES / 4, /* In a vector. */
    HALVES = VECTOR_BYTES / 2,
};

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef long long half_native __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef uint16_t unsigned_halves __attribute__((vector_size(VECTOR_BYTES)));

#if VECTOR_BYTES == 64
#define WIDE(name) _mm512_##name
#define HALF_OF(vector, which) _mm512_extracti64x4_epi64(vector, which)
#define JOINED(low, high) _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1)

/* Packing works within each 16 bytes, and these two put the elements back in order. */
static inline native after_one_packing(native packed)
{
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
}

static inline native after_two_packings(native packed)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed);
}
#else
#define WIDE(name) _mm256_##name
#define HALF_OF(vector, which) _mm256_extracti128_si256(vector, which)
#define JOINED(low, high) _mm256_set_m128i(high, low)

static inline native after_one_packing(native packed)
{
    return _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

static inline native after_two_packings(native packed)
{
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
#endif

static inline vector_16 to_halves(floats low, floats high)
{
    return (vector_16)JOINED(WIDE(cvtps_ph)(low, _MM_FROUND_TO_NEAREST_INT),
                             WIDE(cvtps_ph)(high, _MM_FROUND_TO_NEAREST_INT));
}

static inline vector_16 at_most(vector_16 sizes, uint32_t most)
{
    return (vector_16)WIDE(min_epu16)((native)sizes, (native)splat_16(most));
}

/* The hardware's conversions of float16 are exact, subnormals too, but keep a payload. */
static inline vector_16 without_payloads(vector_16 halves)
{
    vector_16 sizes = halves & 0x7fff;
    return halves ^ ((sizes > 0x7c00) & (sizes ^ 0x7e00));
}

OC_INLINE int64_t widen_halves(vector_32 *out, const vector_16 *in, int64_t count)
{
    for (int64_t i = 0; i < count / HALVES; i++) {
        native halves = (native)without_payloads(in[i]);
        out[2 * i] = (vector_32)WIDE(cvtph_ps)(HALF_OF(halves, 0));
        out[2 * i + 1] = (vector_32)WIDE(cvtph_ps)(HALF_OF(halves, 1));
    }
    return count - count % HALVES;
}

/* A NaN comes out quiet, so the plain one is the least of its sign. */
OC_INLINE int64_t narrow_to_halves(vector_16 *out, const vector_32 *in, int64_t count)
{
    for (int64_t i = 0; i < count / HALVES; i++) {
        vector_16 halves = to_halves((floats)in[2 * i], (floats)in[2 * i + 1]);
        out[i] = (halves & -0x8000) | at_most(halves & 0x7fff, 0x7e00);
    }
    return count - count % HALVES;
}

static inline unsigned_halves round_off(unsigned_halves sizes, uint16_t count)
{
    return (sizes + (uint16_t)((1 << (count - 1)) - 1) + (sizes >> count & 1)) >> count;
}

/* Rounds to odd at six digits, which float16 holds exactly wherever a float8 is not zero. */
static inline floats to_odd(vector_32 bits)
{
    const int32_t low = (1 << 18) - 1;
    return (floats)((bits | ((bits & low) + low)) & ~low);
}

/* Scaled to float16's bias, a float8 is the top of a float16. Each comes back sign-extended. */
OC_INLINE native to_float8(const vector_32 *in, oc_small_float f)
{
    float scale = oc_as_float(oc_power_of_two(f.bias - 15));
    vector_16 halves = to_halves(to_odd(in[0]) * scale, to_odd(in[1]) * scale);
    uint16_t lost = (uint16_t)(10 - f.fraction_bits);
    unsigned_halves size = (unsigned_halves)halves & 0x7fff;
    vector_16 rounded = at_most((vector_16)round_off(size, lost), f.overflow);
    rounded |= ((vector_16)size > 0x7c00) & splat_16(f.nan ^ f.overflow);
    return (native)(rounded | (halves >> 15 & -128));
}

OC_INLINE int64_t narrow_to_float8(vector_8 *out, const vector_32 *in, int64_t count,
                                   oc_small_float f)
{
    for (int64_t i = 0; i < count / VECTOR_BYTES; i++, in += 4)
        out[i] =
            (vector_8)after_one_packing(WIDE(packs_epi16)(to_float8(in, f), to_float8(in + 2, f)));
    return count - count % VECTOR_BYTES;
}

/* It never leaves 16-bit lanes. Each comes back sign-extended. */
OC_INLINE native bfloat16_to_float8(vector_16 bits, oc_small_float f)
{
    const uint16_t lost = (uint16_t)(7 - f.fraction_bits), least_normal = (uint16_t)(128 - f.bias);
    unsigned_halves size = (unsigned_halves)bits & 0x7fff;
    vector_16 normal = (vector_16)round_off(size - (uint16_t)((least_normal - 1) << 7), lost);

    /* A subnormal has one of five exponents, and all that is smaller rounds to 0 as the least does.
     * AVX2 cannot shift these lanes by different counts, so a table gives the power of two. */
    native exponent = WIDE(subs_epu16)((native)(size >> 7), (native)splat_16(least_normal - 5U));
    native power =
        WIDE(shuffle_epi8)((native)splat_64(0x1008040201), (native)((vector_16)exponent | -0x8000));
    vector_16 subnormal =
        (vector_16)round_off(((size & 0x7f) | 0x80) * (unsigned_halves)power, lost + 5);

    vector_16 is_normal = (vector_16)exponent >= 5;
    vector_16 rounded = at_most((is_normal & normal) | (~is_normal & subnormal), f.overflow);
    rounded |= ((vector_16)size > 0x7f80) & splat_16(f.nan ^ f.overflow);
    return (native)(rounded | (bits >> 15 & -128));
}

OC_INLINE int64_t narrow_bfloat16(vector_8 *out, const vector_16 *in, int64_t count,
                                  oc_small_float f)
{
    for (int64_t i = 0; i < count / VECTOR_BYTES; i++, in += 2)
        out[i] = (vector_8)after_one_packing(
            WIDE(packs_epi16)(bfloat16_to_float8(in[0], f), bfloat16_to_float8(in[1], f)));
    return count - count % VECTOR_BYTES;
}

/* The hardware gives INT32_MIN for all that does not fit. */
static inline native truncated(vector_32 bits)
{
    floats values = (floats)bits;
    // NOLINTNEXTLINE(misc-redundant-expression): a NaN differs from itself.
    vector_32 is_above = values >= 0x1p31F, is_number = values == values;
    return (native)(((vector_32)WIDE(cvttps_epi32)(values) ^ is_above) & is_number);
}

OC_INLINE int64_t truncate_floats(vector_32 *out, const vector_32 *in, int64_t count)
{
    for (int64_t i = 0; i < count / WORDS; i++)
        out[i] = (vector_32)truncated(in[i]);
    return count - count % WORDS;
}

OC_INLINE int64_t truncate_to_bytes(vector_8 *out, const vector_32 *in, int64_t count,
                                    bool is_signed)
{
    for (int64_t i = 0; i < count / VECTOR_BYTES; i++, in += 4) {
        native low = WIDE(packs_epi32)(truncated(in[0]), truncated(in[1]));
        native high = WIDE(packs_epi32)(truncated(in[2]), truncated(in[3]));
        out[i] = (vector_8)after_two_packings(is_signed ? WIDE(packs_epi16)(low, high)
                                                        : WIDE(packus_epi16)(low, high));
    }
    return count - count % VECTOR_BYTES;
}

OC_INLINE int64_t narrow_doubles(vector_32 *out, const vector_64 *in, int64_t count)
{
    for (int64_t i = 0; i < count / WORDS; i++, in += 2) {
        vector_32 bits = (vector_32)JOINED((half_native)WIDE(cvtpd_ps)((doubles)in[0]),
                                           (half_native)WIDE(cvtpd_ps)((doubles)in[1]));
        native size = WIDE(min_epu32)((native)(bits & INT32_MAX), (native)splat_32(OC_NAN_32));
        out[i] = (bits & INT32_MIN) | (vector_32)size;
    }
    return count - count % WORDS;
}

#if VECTOR_BYTES == 64
OC_INLINE int64_t round_longs(vector_32 *out, const vector_64 *in, int64_t count)
{
    for (int64_t i = 0; i < count / WORDS; i++, in += 2)
        out[i] = (vector_32)JOINED((half_native)_mm512_cvtepi64_ps((native)in[0]),
                                   (half_native)_mm512_cvtepi64_ps((native)in[1]));
    return count - count % WORDS;
}
#endif

OC_INLINE int64_t convert_in_hardware(oc_cast_step step, void *out, const void *in, int64_t count)
{
    switch (step) {
    case OC_STEP_from_float16:
        return widen_halves(out, in, count);
    case OC_STEP_to_float16:
        return narrow_to_halves(out, in, count);
    case OC_STEP_to_e4m3fn:
        return narrow_to_float8(out, in, count, oc_e4m3fn());
    case OC_STEP_to_e5m2:
        return narrow_to_float8(out, in, count, oc_e5m2());
    case OC_STEP_bfloat16_to_e4m3fn:
        return narrow_bfloat16(out, in, count, oc_e4m3fn());
    case OC_STEP_bfloat16_to_e5m2:
        return narrow_bfloat16(out, in, count, oc_e5m2());
    case OC_STEP_double_to_float:
        return narrow_doubles(out, in, count);
    case OC_STEP_float_to_int32:
        return truncate_floats(out, in, count);
    case OC_STEP_float_to_int8:
    case OC_STEP_float_to_uint8:
        return truncate_to_bytes(out, in, count, step == OC_STEP_float_to_int8);
#if VECTOR_BYTES == 64
    case OC_STEP_int64_to_float:
        return round_longs(out, in, count);
#endif
    default:
        return 0;
    }
}
