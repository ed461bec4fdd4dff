/* One element in host memory, as its bit pattern. */
#ifndef OC_CORE_BITS_H
#define OC_CORE_BITS_H

#include <stdint.h>
#include <string.h>

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} oc_element;

static inline uint64_t oc_load_bits(const void *address, int width)
{
    oc_element element;
    switch (width) {
    case 1:
        memcpy(&element, address, 1);
        return element.u8;
    case 2:
        memcpy(&element, address, 2);
        return element.u16;
    case 4:
        memcpy(&element, address, 4);
        return element.u32;
    default:
        memcpy(&element, address, 8);
        return element.u64;
    }
}

static inline void oc_store_bits(void *address, int width, uint64_t bits)
{
    oc_element element;
    switch (width) {
    case 1:
        element.u8 = (uint8_t)bits;
        memcpy(address, &element, 1);
        break;
    case 2:
        element.u16 = (uint16_t)bits;
        memcpy(address, &element, 2);
        break;
    case 4:
        element.u32 = (uint32_t)bits;
        memcpy(address, &element, 4);
        break;
    default:
        memcpy(address, &bits, 8);
    }
}

/* The two's-complement integer in the low `width` bytes of `bits`. */
static inline int64_t oc_sign_extend(uint64_t bits, int width)
{
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    return (int64_t)((bits ^ sign) - sign);
}

#endif
