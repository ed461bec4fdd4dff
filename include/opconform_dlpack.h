/* DLPack's tensor type, from the DLPack header that the program has, or else declared here.
 *
 * All copies of dlpack.h share one include guard, so the first hides the rest. PyTorch's has more
 * types than a system's may, and so goes first. Include any other copy before ours.
 */
#ifndef OPCONFORM_DLPACK_H
#define OPCONFORM_DLPACK_H

/* The type codes of bool and two float8s, all of 8 bits, which DLPack 0.6 lacks. */
#define OC_DL_BOOL 6
#define OC_DL_FLOAT8_E4M3FN 10
#define OC_DL_FLOAT8_E5M2 12

#if defined(DLPACK_DLPACK_H_)
#elif __has_include(<ATen/dlpack.h>)
#include <ATen/dlpack.h>
#elif __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#else

#include <stdint.h>

typedef enum {
    kDLCPU = 1,
    kDLCUDA = 2,
    kDLCUDAHost = 3,
    kDLOpenCL = 4,
    kDLVulkan = 7,
    kDLMetal = 8,
    kDLVPI = 9,
    kDLROCM = 10,
    kDLROCMHost = 11,
    kDLExtDev = 12,
    kDLCUDAManaged = 13,
} DLDeviceType;

typedef enum {
    kDLInt = 0,
    kDLUInt = 1,
    kDLFloat = 2,
    kDLOpaqueHandle = 3,
    kDLBfloat = 4,
    kDLComplex = 5,
} DLDataTypeCode;

typedef struct {
    DLDeviceType device_type;
    int32_t device_id;
} DLDevice;

typedef struct {
    uint8_t code, bits;
    uint16_t lanes;
} DLDataType;

typedef struct {
    void *data;
    DLDevice device;
    int32_t ndim;
    DLDataType dtype;
    int64_t *shape, *strides; /* In elements. */
    uint64_t byte_offset;
} DLTensor;

#endif
#endif
