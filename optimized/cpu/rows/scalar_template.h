/* Portable kernels that move elements of BITS bits. */

static inline void SIZED(set)(char *out, int64_t count, element value)
{
    for (int64_t i = 0; i < count; i++)
        ((element *)out)[i] = value;
}

/* Four at a time, since one pointer cannot take two steps in a cycle. */
static inline void SIZED(copy_strided)(char *to, int64_t to_stride, const char *from,
                                       int64_t from_stride, int64_t count)
{
    int64_t i = 0;
#pragma GCC unroll 2
    for (; i + 4 <= count; i += 4) {
        char *target = to + i * to_stride;
        const char *source = from + i * from_stride;
        __asm__("" : "+r"(target), "+r"(source)); /* Or gcc makes single steps of it again. */
        for (int k = 0; k < 4; k++)
            *(element *)(target + k * to_stride) = *(const element *)(source + k * from_stride);
    }
    for (; i < count; i++)
        *(element *)(to + i * to_stride) = *(const element *)(from + i * from_stride);
}

static void SIZED(copy_grid)(const oc_copy *copy)
{
    oc_grid to = copy->to, from = copy->from;
    int64_t rows = copy->rows, columns = copy->columns;
    const int64_t width = sizeof(element);
    if (columns < 8 && rows > 2 * columns) {
        int64_t height = columns;
        to = oc_grid_transposed(to);
        from = oc_grid_transposed(from);
        columns = rows;
        rows = height;
    }
    for (int64_t row = 0; row < rows; row++) {
        char *target = to.data + row * to.row_stride;
        const char *source = from.data + row * from.row_stride;
        if (to.column_stride == width && from.column_stride == 0) {
            SIZED(set)(target, columns, *(const element *)source);
        } else if (to.column_stride == width && from.column_stride == width) {
            memcpy(target, source, (size_t)(columns * width));
        } else {
            SIZED(copy_strided)(target, to.column_stride, source, from.column_stride, columns);
        }
    }
}

static void SIZED(fill_at)(const oc_row *row, const int64_t *positions, int64_t count,
                           int64_t stride, int64_t length)
{
    char *base = row->out;
    element value = (element)row->constant;
    if (length == 1) {
        /* A store waits for those before it to get their lines. A prefetch does not. */
        for (int64_t i = 0; i < count; i++) {
            oc_prefetch(base, positions[i] * stride, 1);
            *(element *)(base + positions[i] * stride) = value;
        }
        return;
    }
    for (int64_t i = 0; i < count; i++)
        SIZED(set)(base + positions[i] * stride, length, value);
}

static const oc_width_rows SIZED(rows) = {
    .copy = SIZED(move),
    .fill = SIZED(fill),
    .copy_grid = SIZED(copy_grid),
    .fill_at = SIZED(fill_at),
};

#undef BITS
