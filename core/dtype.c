#include "core/dtype.h"

const oc_dtype oc_dtypes[OC_CAST_DTYPE_COUNT] = {
    {OC_BOOL, "bool", OC_DL_BOOL, 1, 0},
    {OC_UINT8, "uint8", kDLUInt, 1, 0},
    {OC_INT8, "int8", kDLInt, 1, 0},
    {OC_INT16, "int16", kDLInt, 2, 0},
    {OC_INT32, "int32", kDLInt, 4, 0},
    {OC_INT64, "int64", kDLInt, 8, 0},
    {OC_FLOAT16, "float16", kDLFloat, 2, 10},
    {OC_BFLOAT16, "bfloat16", kDLBfloat, 2, 7},
    {OC_FLOAT32, "float32", kDLFloat, 4, 23},
    {OC_FLOAT64, "float64", kDLFloat, 8, 52},
    {OC_FLOAT8_E4M3FN, "float8_e4m3fn", OC_DL_FLOAT8_E4M3FN, 1, 3},
    {OC_FLOAT8_E5M2, "float8_e5m2", OC_DL_FLOAT8_E5M2, 1, 2},
};

const oc_dtype *oc_dtype_from_dlpack(DLDataType type)
{
    for (int i = OC_CAST_DTYPE_COUNT - 1; i >= 0; i--) {
        const oc_dtype *dtype = &oc_dtypes[i];
        if (type.code == dtype->code && type.bits == 8 * dtype->width && type.lanes == 1)
            return dtype;
    }
    return NULL;
}
