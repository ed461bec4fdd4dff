#include <arm_neon.h>
#include <stdint.h>

#define TABLE oc_rows_neon
#define NARROWER oc_rows_portable
#define VECTOR_BYTES 16
#define INTERLEAVE(half, bits) PASTE(interleave_##half, _, bits)

typedef uint64x2_t native;

#define DEFINE_INTERLEAVES(bits, Lanes)                                                            \
    static inline native interleave_lo_##bits(native a, native b)                                  \
    {                                                                                              \
        return (native)vzip1q_u##bits((Lanes)a, (Lanes)b);                                         \
    }                                                                                              \
    static inline native interleave_hi_##bits(native a, native b)                                  \
    {                                                                                              \
        return (native)vzip2q_u##bits((Lanes)a, (Lanes)b);                                         \
    }
DEFINE_INTERLEAVES(8, uint8x16_t)
DEFINE_INTERLEAVES(16, uint16x8_t)
DEFINE_INTERLEAVES(32, uint32x4_t)
DEFINE_INTERLEAVES(64, uint64x2_t)

/* Arm's cores notice a run of whole lines, and send it past the cache unasked. */
static inline void store_streaming(void *aligned, native value)
{
    vst1q_u8(aligned, (uint8x16_t)value);
}

static void fence(void)
{
}

/* A vector is one slice of 16 bytes. */
static inline native load_slices(const char *first, int64_t stride)
{
    (void)stride;
    return (native)vld1q_u8((const uint8_t *)first);
}

static inline void turn_slices(const native v[1])
{
    (void)v;
}

#include "optimized/cpu/rows/vector.h"
