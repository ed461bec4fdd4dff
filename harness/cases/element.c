#include "harness/cases/element.h"

#include "harness/base/base.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const element_type types[] = {
    {"bool", OC_DL_BOOL, 1, 0},
    {"uint8", kDLUInt, 1, 0},
    {"uint16", kDLUInt, 2, 0},
    {"uint32", kDLUInt, 4, 0},
    {"uint64", kDLUInt, 8, 0},
    {"int8", kDLInt, 1, 0},
    {"int16", kDLInt, 2, 0},
    {"int32", kDLInt, 4, 0},
    {"int64", kDLInt, 8, 0},
    {"float16", kDLFloat, 2, 10},
    {"bfloat16", kDLBfloat, 2, 7},
    {"float32", kDLFloat, 4, 23},
    {"float64", kDLFloat, 8, 52},
    {"complex64", kDLComplex, 8, 0},
    {"float8_e4m3fn", OC_DL_FLOAT8_E4M3FN, 1, 3},
    {"float8_e5m2", OC_DL_FLOAT8_E5M2, 1, 2},
};

const element_type *element_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (equal(types[i].name, name))
            return &types[i];
    return NULL;
}

const element_type *element_type_of(DLDataType dtype)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (dtype.code == types[i].code && dtype.bits == 8 * types[i].width && dtype.lanes == 1)
            return &types[i];
    return NULL;
}

DLDataType element_dlpack(const element_type *type)
{
    return (DLDataType){type->code, (uint8_t)(8 * type->width), 1};
}

uint64_t element_sign_bit(const element_type *type)
{
    return UINT64_C(1) << (8 * type->width - 1);
}

static int largest_exponent_field(const element_type *type)
{
    return (int)((element_sign_bit(type) - 1) >> type->fraction_bits);
}

uint64_t element_overflow(const element_type *type)
{
    return element_sign_bit(type) -
           (element_has_infinity(type) ? UINT64_C(1) << type->fraction_bits : 1);
}

bool element_is_nan(const element_type *type, uint64_t bits)
{
    return type->fraction_bits &&
           (bits & ~element_sign_bit(type)) >= element_overflow(type) + element_has_infinity(type);
}

double element_real(const element_type *type, uint64_t bits)
{
    uint64_t sign = element_sign_bit(type), one = UINT64_C(1) << type->fraction_bits;
    int field = (int)((bits & ~sign) >> type->fraction_bits), top = largest_exponent_field(type);
    uint64_t fraction = bits & (one - 1);
    double magnitude = (bits & ~sign) >= element_overflow(type)
                           ? (fraction ? NAN : INFINITY)
                           : ldexp((double)(fraction | (field ? one : 0)),
                                   (field ? field : 1) - top / 2 - type->fraction_bits);
    return copysign(magnitude, bits & sign ? -1 : 1);
}

double element_ulp(const element_type *type, double value)
{
    int exponent = (int)fmin(fmax(logb(value), -2000), 2000);
    return fmax(scalbn(1, exponent - type->fraction_bits), element_real(type, 1));
}

int64_t element_integer(const element_type *type, uint64_t bits)
{
    uint64_t sign = type->code == kDLInt ? element_sign_bit(type) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

uint64_t element_from_integer(const element_type *type, int64_t value)
{
    uint64_t sign = element_sign_bit(type);
    if (!type->fraction_bits || value == 0)
        return (uint64_t)value & (2 * sign - 1);
    int exponent;
    double significand = ldexp(frexp(fabs((double)value), &exponent), type->fraction_bits + 1);
    uint64_t field = (uint64_t)(exponent + largest_exponent_field(type) / 2 - 2);
    return (value < 0 ? sign : 0) | ((field << type->fraction_bits) + (uint64_t)significand);
}

/* With the fewest digits that lie nearer to it than to its neighbours. */
static void print_real(FILE *stream, const element_type *type, uint64_t bits)
{
    double value = element_real(type, bits);
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    if (isfinite(value) && value != 0) {
        double gap = fabs(value - element_real(type, bits - 1));
        for (int digits = 6; digits <= 17 && 2 * fabs(strtod(text, NULL) - value) >= gap; digits++)
            snprintf(text, sizeof text, "%.*g", digits, value);
    }
    fprintf(stream, "%s%s", text, text[strspn(text, "-0123456789")] ? "" : ".0");
}

void element_print(FILE *stream, const element_type *type, uint64_t bits)
{
    if (type->fraction_bits)
        print_real(stream, type, bits);
    else if (type->code == kDLInt)
        fprintf(stream, "%" PRId64, element_integer(type, bits));
    else
        fprintf(stream, type->code == kDLComplex ? "%#" PRIx64 : "%" PRIu64, bits);
}

void element_print_with_bits(FILE *stream, const element_type *type, uint64_t bits)
{
    element_print(stream, type, bits);
    fprintf(stream, " (0x%0*" PRIx64 ")", 2 * type->width, bits);
}
