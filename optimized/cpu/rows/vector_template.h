/* Vector kernels that move elements of BITS bits. Nothing outside a row is ever read. */
#define vector SIZED(vector)
#define LANES (VECTOR_BYTES * 8 / BITS)
#define LINE (OC_LINE_BYTES * 8 / BITS)
#define CHUNK (OC_CHUNK_BYTES * 8 / BITS)

typedef INT vector __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

static inline vector SIZED(load)(const void *array, int64_t i)
{
    return *(const vector *)((const UINT *)array + i);
}

static inline vector SIZED(splat)(uint64_t bits)
{
    return (vector){0} + (INT)bits;
}

static inline void SIZED(store)(UINT *at, vector value, bool stream)
{
    if (stream)
        store_streaming(at, (native)value);
    else
        *(vector *)at = value;
}

static inline void SIZED(select_lines)(const oc_row *row, int64_t begin, int64_t end, bool filled,
                                       bool stream)
{
    const UINT *x = row->in[0];
    UINT *out = row->out;
    vector value = SIZED(splat)(row->constant);
    for (int64_t i = begin; i < end; i += LANES)
        SIZED(store)(out + i, filled ? value : SIZED(load)(x, i), stream);
}

/* A call for each slice of a few lines would hold streaming stores to a third of their speed. */
static void SIZED(select_slices)(const oc_row *shared, int64_t count, int64_t length)
{
    oc_row row = *shared;
    row.constant = *(const element *)row.in[1];
    const uint8_t *mask = row.in[2];
    row.in[1] = row.in[2] = NULL;
    if ((uintptr_t)row.out % OC_LINE_BYTES != 0 || length % LINE != 0) {
        for (int64_t i = 0; i < count; i++)
            (mask[i] ? SIZED(fill) : SIZED(move))(&row, i * length, (i + 1) * length);
        return;
    }
    if (!row.stream) {
        for (int64_t i = 0; i < count; i++)
            SIZED(select_lines)(&row, i * length, (i + 1) * length, mask[i], false);
        return;
    }
    const int64_t piece = length % CHUNK == 0 ? CHUNK : length % (2 * LINE) == 0 ? 2 * LINE : LINE;
    const int64_t distance =
        row.leads && row.leads->distance == OC_IN_GROUPS ? OC_IN_GROUPS : OC_GROUP_BYTES;
    const double slices_in_a_byte = 8.0 / BITS / (double)length;
    for (int64_t i = 0, at = 0; i < count; i++) {
        for (int64_t end = at + length; at < end; at += piece) {
            /* What is filled is not read, so it is not asked for. */
            int64_t ahead = at * BITS / 8 + oc_distance_from((uintptr_t)(at * BITS / 8), distance);
            int64_t slice = (int64_t)((double)(ahead + 1) * slices_in_a_byte);
            if (slice < count && !mask[slice])
                oc_prefetch(row.in[0], ahead, piece * BITS / 8);
            SIZED(select_lines)(&row, at, at + piece, mask[i], true);
        }
    }
}

/* Transposes SIDE rows of LANES elements. Each 16-byte slice of the vectors holds a square, which
 * log2(SIDE) perfect shuffles turn over. */
#define SIDE (128 / BITS)
static inline void SIZED(transpose)(char *to, int64_t to_stride, const char *from,
                                    int64_t from_stride)
{
    native now[SIDE], next[SIDE];
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        now[i] = load_slices(from + i * from_stride, SIDE * from_stride);
#pragma GCC unroll 4
    for (int round = 1; round < SIDE; round *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < SIDE; i++)
            next[i] = i % 2 ? INTERLEAVE(hi, BITS)(now[i / 2], now[(i + SIDE) / 2])
                            : INTERLEAVE(lo, BITS)(now[i / 2], now[(i + SIDE) / 2]);
#pragma GCC unroll 16
        for (int i = 0; i < SIDE; i++)
            now[i] = next[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        *(vector *)(to + i * to_stride) = (vector)now[i];
}

/* Each line is read at once. Read by slices, lines a power of two apart would evict each other. */
OC_INLINE void SIZED(transpose_square)(const oc_copy *c, int64_t row, int64_t column)
{
    native square[LANES];
    const char *from = oc_grid_at(c->from, row, column).data;
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        if (c->ahead)
            oc_prefetch_far(from + i * c->from.column_stride, c->ahead, 1);
        square[i] = (native)SIZED(load)(from + i * c->from.column_stride, 0);
    }
    for (int i = 0; i < LANES; i += SIDE)
        SIZED(transpose)
    (oc_grid_at(c->to, row + i, column).data, c->to.row_stride,
     (const char *)square + i * sizeof(UINT), VECTOR_BYTES);
}

/* The last square in each direction may cover some elements again. */
static void SIZED(transpose_grid)(const oc_copy *shared)
{
    const oc_copy c = *shared; /* A copy, which the stores cannot alias. */
    for (int64_t column = 0; column < c.columns; column += LANES) {
        column = oc_min(column, c.columns - LANES);
        for (int64_t row = 0; c.rows >= LANES && row < c.rows; row += LANES)
            SIZED(transpose_square)(&c, oc_min(row, c.rows - LANES), column);
        for (int64_t row = 0; c.rows < LANES && row < c.rows; row += SIDE) {
            row = oc_min(row, c.rows - SIDE);
            SIZED(transpose)
            (oc_grid_at(c.to, row, column).data, c.to.row_stride,
             oc_grid_at(c.from, row, column).data, c.from.column_stride);
        }
    }
}

/* With the step a constant, the compiler picks the elements out of whole vectors. */
OC_INLINE void SIZED(copy_by_step)(const oc_copy *c, int step)
{
    for (int64_t row = 0, columns = c->columns; row < c->rows; row++) {
        UINT *restrict target = (UINT *)oc_grid_at(c->to, row, 0).data;
        const UINT *restrict source = (const UINT *)oc_grid_at(c->from, row, 0).data;
#pragma omp simd
        for (int64_t i = 0; i < columns; i++)
            target[i] = source[step * i];
    }
}

static void SIZED(copy_grid)(const oc_copy *c)
{
    const int64_t width = sizeof(UINT), stride = c->from.column_stride;
    bool writes_vectors = c->to.column_stride == width && c->columns >= LANES;
    if (writes_vectors && stride == width)
        copy_flat_rows(c, c->columns * width);
    else if (writes_vectors && c->from.row_stride == width && c->rows >= SIDE)
        SIZED(transpose_grid)(c);
    else if (writes_vectors && stride == -width)
        SIZED(copy_by_step)(c, -1);
    else if (writes_vectors && stride == 2 * width)
        SIZED(copy_by_step)(c, 2);
    else if (writes_vectors && stride == 3 * width)
        SIZED(copy_by_step)(c, 3);
    else if (writes_vectors && stride == 4 * width)
        SIZED(copy_by_step)(c, 4);
    else
        NARROWER.by_width[width]->copy_grid(c);
}

static void SIZED(fill_at)(const oc_row *row, const int64_t *positions, int64_t count,
                           int64_t stride, int64_t length)
{
    if (length < LANES) {
        NARROWER.by_width[BITS / 8]->fill_at(row, positions, count, stride, length);
        return;
    }
    char *base = row->out;
    vector value = SIZED(splat)(row->constant);
    if (row->stream && ((uintptr_t)base | (uintptr_t)stride) % OC_LINE_BYTES == 0 &&
        length % LINE == 0) {
        for (int64_t i = 0; i < count; i++)
            for (int64_t k = 0; k < length; k += LANES)
                store_streaming((UINT *)(base + positions[i] * stride) + k, (native)value);
        return;
    }
    bool is_long = row->stream || length >= 16 * LANES;
    for (int64_t i = 0; i < count; i++) {
        UINT *out = (UINT *)(base + positions[i] * stride);
        if (is_long) {
            SIZED(fill)
            (&(oc_row){.out = out, .stream = row->stream, .constant = row->constant}, 0, length);
            continue;
        }
        if (i + 8 < count)
            oc_prefetch(base, positions[i + 8] * stride, length * (int64_t)sizeof(UINT));
        /* The last store may cover some elements again. */
        for (int64_t k = 0; k < length - LANES; k += LANES)
            *(vector *)(out + k) = value;
        *(vector *)(out + length - LANES) = value;
    }
}

static const oc_width_rows SIZED(rows) = {
    .copy = SIZED(move),
    .fill = SIZED(fill),
    .select_slices = SIZED(select_slices),
    .copy_grid = SIZED(copy_grid),
    .fill_at = SIZED(fill_at),
};

#undef SIDE
#undef CHUNK
#undef LINE
#undef LANES
#undef vector
#undef BITS
