/* The kernels that go where an index points. */
#include "optimized/cpu/rows/indexed.h"

#include "optimized/cpu/rows/template.h"

#define KERNEL(name, bits, statement)                                                              \
    static inline void name##_one_##bits(char *plain_bytes, char *indexed_bytes)                   \
    {                                                                                              \
        element_##bits *plain = (void *)plain_bytes, *indexed = (void *)indexed_bytes;             \
        statement;                                                                                 \
    }                                                                                              \
    static void name##_##bits(const oc_indexed *m)                                                 \
    {                                                                                              \
        for_each_index(m, (oc_visitor){(bits) / 8, (bits) / 8, name##_one_##bits, NULL});          \
    }

#define KERNELS(bits)                                                                              \
    KERNEL(take, bits, *plain = *indexed)                                                          \
    KERNEL(put, bits, *indexed = *plain)                                                           \
    KERNEL(take_out, bits, *plain = *indexed; *indexed = 0)

KERNELS(8)
KERNELS(16)
KERNELS(32)
KERNELS(64)

const oc_indexed_rows oc_indexed_by_width[9] = {
    [1] = {take_8, put_8, take_out_8},
    [2] = {take_16, put_16, take_out_16},
    [4] = {take_32, put_32, take_out_32},
    [8] = {take_64, put_64, take_out_64},
};
