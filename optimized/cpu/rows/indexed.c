/* The kernels that go where an index or a table of offsets points. */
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
        for_each_index(m, (bits) / 8, (bits) / 8, name##_one_##bits);                              \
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

/* Each run is moved `unit` bytes at a time. The last move may cover some bytes again. */
OC_INLINE void move_runs(char *flat, char *base, const int32_t *offsets, int64_t count,
                         int64_t bytes, int64_t unit, bool gathers)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++, flat += bytes) {
        char *run = base + offsets[i], *to = gathers ? flat : run;
        const char *from = gathers ? run : flat;
        if (bytes > unit)
            memcpy(to, from, (size_t)unit);
        for (int64_t at = unit; unit == 32 && at < bytes - unit; at += unit)
            memcpy(to + at, from + at, (size_t)unit);
        memcpy(to + bytes - unit, from + bytes - unit, (size_t)unit);
    }
}

OC_INLINE void move_any_runs(char *flat, char *base, const int32_t *offsets, int64_t count,
                             int64_t bytes, bool gathers)
{
#define MOVE_IF(condition, size, unit)                                                             \
    if (condition) {                                                                               \
        move_runs(flat, base, offsets, count, size, unit, gathers);                                \
        return;                                                                                    \
    }
    MOVE_IF(bytes == 1, 1, 1)
    MOVE_IF(bytes == 2, 2, 2)
    MOVE_IF(bytes == 3, 3, 2)
    MOVE_IF(bytes == 4, 4, 4)
    MOVE_IF(bytes < 8, bytes, 4)
    MOVE_IF(bytes == 8, 8, 8)
    MOVE_IF(bytes < 16, bytes, 8)
    MOVE_IF(bytes <= 32, bytes, 16)
    move_runs(flat, base, offsets, count, bytes, 32, gathers);
}

void oc_gather_runs(char *flat, char *base, const int32_t *offsets, int64_t count, int64_t bytes)
{
    move_any_runs(flat, base, offsets, count, bytes, true);
}

void oc_scatter_runs(char *flat, char *base, const int32_t *offsets, int64_t count, int64_t bytes)
{
    move_any_runs(flat, base, offsets, count, bytes, false);
}
