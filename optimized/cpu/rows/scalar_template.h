/* Portable kernels that move elements of BITS bits. */

static void SIZED(copy)(const oc_row *row, int64_t begin, int64_t end)
{
    if (row->out != row->in[0])
        memcpy((element *)row->out + begin, (const element *)row->in[0] + begin,
               (size_t)(end - begin) * sizeof(element));
}

static void SIZED(fill)(const oc_row *row, int64_t begin, int64_t end)
{
    element *out = row->out, value = (element)row->constant;
    for (int64_t i = begin; i < end; i++)
        out[i] = value;
}

static void SIZED(select_slices)(const oc_row *shared, int64_t count, int64_t length)
{
    oc_row row = *shared;
    row.constant = *(const element *)row.in[1];
    const uint8_t *mask = row.in[2];
    for (int64_t i = 0; i < count; i++)
        (mask[i] ? SIZED(fill) : SIZED(copy))(&row, i * length, (i + 1) * length);
}

static void SIZED(copy_grid)(oc_grid to, oc_grid from, int64_t rows, int64_t columns)
{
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
            SIZED(fill)(&(oc_row){.out = target, .constant = *(const element *)source}, 0, columns);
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
        SIZED(fill)(&(oc_row){.out = base + positions[i] * stride, .constant = value}, 0, length);
}

static const oc_width_rows SIZED(rows) = {
    .copy = SIZED(copy),
    .fill = SIZED(fill),
    .select_slices = SIZED(select_slices),
    .copy_grid = SIZED(copy_grid),
    .fill_at = SIZED(fill_at),
};

#undef BITS
