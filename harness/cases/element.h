/* Element types as the harness sees them. It shares no code with the library that it judges. */
#ifndef HARNESS_ELEMENT_H
#define HARNESS_ELEMENT_H

#include "opconform_port.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    uint8_t code; /* DLPack's. */
    int width;
    int fraction_bits; /* 0 unless it is a real float. */
} element_type;

/* NULL if there is none. */
const element_type *element_type_named(const char *name);
const element_type *element_type_of(DLDataType dtype);
DLDataType element_dlpack(const element_type *type);

static inline uint64_t element_load(const element_type *type, const void *array, int64_t position)
{
    switch (type->width) {
    case 1:
        return ((const uint8_t *)array)[position];
    case 2:
        return ((const uint16_t *)array)[position];
    case 4:
        return ((const uint32_t *)array)[position];
    default:
        return ((const uint64_t *)array)[position];
    }
}

static inline void element_store(const element_type *type, void *array, int64_t position,
                                 uint64_t bits)
{
    switch (type->width) {
    case 1:
        ((uint8_t *)array)[position] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)array)[position] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array)[position] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array)[position] = bits;
    }
}

uint64_t element_sign_bit(const element_type *type);

static inline bool element_has_infinity(const element_type *type)
{
    return type->code != OC_DL_FLOAT8_E4M3FN;
}

/* Of a real float: the bits of the first magnitude that is not finite. */
uint64_t element_overflow(const element_type *type);
bool element_is_nan(const element_type *type, uint64_t bits);

/* For real floats. Exact. */
double element_real(const element_type *type, uint64_t bits);

/* For real floats: the distance between them around that value. */
double element_ulp(const element_type *type, double value);

/* For integers and bool. */
int64_t element_integer(const element_type *type, uint64_t bits);

/* The bits of a whole number that the type holds exactly. */
uint64_t element_from_integer(const element_type *type, int64_t value);

void element_print(FILE *stream, const element_type *type, uint64_t bits);

/* "-1.5 (0xbe00)" */
void element_print_with_bits(FILE *stream, const element_type *type, uint64_t bits);

#endif
