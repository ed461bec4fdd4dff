/* The element types. */
#ifndef OC_CORE_DTYPE_H
#define OC_CORE_DTYPE_H

#include "opconform.h"

typedef enum {
    OC_BOOL,
    OC_UINT8,
    OC_INT8,
    OC_INT16,
    OC_INT32,
    OC_INT64,
    OC_FLOAT16,
    OC_BFLOAT16,
    OC_FLOAT32,
    OC_FLOAT64,
    OC_DTYPE_COUNT, /* Of those that every operation takes. The rest are astype's alone. */
    OC_FLOAT8_E4M3FN = OC_DTYPE_COUNT,
    OC_FLOAT8_E5M2,
    OC_CAST_DTYPE_COUNT,
} oc_dtype_id;

typedef struct {
    oc_dtype_id id;
    const char *name;
    int code;          /* DLPack's. */
    int width;         /* In bytes. */
    int fraction_bits; /* 0 unless it is a float. */
} oc_dtype;

extern const oc_dtype oc_dtypes[OC_CAST_DTYPE_COUNT];

/* NULL if it is not one of these. */
const oc_dtype *oc_dtype_from_dlpack(DLDataType type);

static inline bool oc_is_float(const oc_dtype *dtype)
{
    return dtype->fraction_bits != 0;
}

static inline bool oc_is_unsigned(const oc_dtype *dtype)
{
    return dtype->id == OC_BOOL || dtype->id == OC_UINT8;
}

static inline uint64_t oc_sign_bit(const oc_dtype *dtype)
{
    return UINT64_C(1) << (8 * dtype->width - 1);
}

/* Without it, the highest exponent holds finite numbers too, and one NaN of each sign. */
static inline bool oc_has_infinity(const oc_dtype *dtype)
{
    return dtype->id != OC_FLOAT8_E4M3FN;
}

/* Also the mask of the exponent field. */
static inline uint64_t oc_infinity_bits(const oc_dtype *dtype)
{
    return oc_sign_bit(dtype) - (UINT64_C(1) << dtype->fraction_bits);
}

/* Positive, quiet and without payload. */
static inline uint64_t oc_nan_bits(const oc_dtype *dtype)
{
    return oc_has_infinity(dtype)
               ? oc_infinity_bits(dtype) | UINT64_C(1) << (dtype->fraction_bits - 1)
               : oc_sign_bit(dtype) - 1;
}

#endif
