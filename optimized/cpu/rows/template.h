/* Names for the templates, which are included once for each element width with BITS defined. */
#ifndef OC_CPU_ROWS_TEMPLATE_H
#define OC_CPU_ROWS_TEMPLATE_H

#define PASTE_EXPANDED(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_EXPANDED(a, b, c)

#define SIZED(name) PASTE(name, _, BITS)
#define UINT PASTE(uint, BITS, _t)
#define INT PASTE(int, BITS, _t)
#define SIGN ((UINT)((UINT)1 << (BITS - 1)))

#endif
