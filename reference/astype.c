/* astype, by way of exact numbers. */
#include "core/number.h"
#include "reference/reference.h"

/* astype.saturate */
static uint64_t nearest_that_fits(oc_number number, const oc_dtype *dtype)
{
    if (number.kind == OC_NAN)
        return 0;
    if (oc_is_unsigned(dtype))
        return number.negative ? 0 : UINT64_MAX;
    return number.negative ? oc_sign_bit(dtype) : oc_sign_bit(dtype) - 1;
}

static uint64_t converted(const oc_elements *e)
{
    const oc_dtype *from = e->dtype, *to = e->result_dtype;
    uint64_t bits = e->operands[0];

    /* astype.nan: within one dtype, the payload stays. */
    if (from == to)
        return bits;

    /* astype.wrap */
    oc_number number = oc_number_from_bits(from, bits);
    if (!oc_is_float(from) && !oc_is_float(to) && to->id != OC_BOOL)
        return number.negative ? -number.significand : number.significand;

    /* astype.round, astype.round-once, astype.float8-overflow, astype.truncate, astype.bool */
    return oc_number_convert(number, to, &bits) ? bits : nearest_that_fits(number, to);
}

const oc_reference_operation oc_reference_astype = {.result = converted};
