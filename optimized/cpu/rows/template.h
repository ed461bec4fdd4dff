/* Names for the templates, which are included once for each element width with BITS defined. */
#ifndef OC_CPU_ROWS_TEMPLATE_H
#define OC_CPU_ROWS_TEMPLATE_H

#include <stdint.h>

#define PASTE_EXPANDED(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_EXPANDED(a, b, c)

#define SIZED(name) PASTE(name, _, BITS)
#define UINT PASTE(uint, BITS, _t)
#define INT PASTE(int, BITS, _t)
#define SIGN ((UINT)((UINT)1 << (BITS - 1)))

/* An element's bits, whatever its dtype. */
#define element SIZED(element)
typedef uint8_t element_8;
typedef uint16_t element_16 __attribute__((may_alias));
typedef uint32_t element_32 __attribute__((may_alias));
typedef uint64_t element_64 __attribute__((may_alias));

#endif
