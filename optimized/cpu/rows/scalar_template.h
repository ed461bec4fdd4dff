/* Portable kernels that move elements of BITS bits. */

static inline void SIZED(set)(char *out, int64_t count, element value)
{
    for (int64_t i = 0; i < count; i++)
        ((element *)out)[i] = value;
}

static void SIZED(select_slices)(const oc_row *shared, int64_t count, int64_t length)
{
    oc_row row = {shared->out, .in = {shared->in[0]}, .constant = *(const element *)shared->in[1]};
    const uint8_t *mask = shared->in[2];
    for (int64_t i = 0; i < count; i++)
        (mask[i] ? SIZED(fill) : SIZED(move))(&row, i * length, (i + 1) * length);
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
#pragma GCC unroll 8
            for (int64_t i = 0; i < columns; i++)
                *(element *)(target + i * to.column_stride) =
                    *(const element *)(source + i * from.column_stride);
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
    .select_slices = SIZED(select_slices),
    .copy_grid = SIZED(copy_grid),
    .fill_at = SIZED(fill_at),
};

#undef BITS
