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
    const int64_t distance = row.distance == OC_IN_GROUPS ? OC_IN_GROUPS : OC_GROUP_BYTES;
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

/* Writes SIDE rows of LANES elements. Each 16-byte slice of the vectors holds a square, which
 * log2(SIDE) perfect shuffles turn over. */
#define SIDE (128 / BITS)
OC_INLINE void SIZED(store_turned)(char *to, int64_t stride, native now[SIDE])
{
    native next[SIDE];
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
        *(unaligned *)(to + i * stride) = now[i];
}

/* Of SIDE rows and LANES columns. */
static void SIZED(transpose_strip)(char *to, int64_t to_stride, const char *from,
                                   int64_t from_stride)
{
    native columns[SIDE];
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
        columns[i] = load_slices(from + i * from_stride, SIDE * from_stride);
    SIZED(store_turned)(to, to_stride, columns);
}

/* It reads whole vectors. Read by slices, lines a power of two apart would evict each other. */
static __attribute__((noinline)) void SIZED(transpose_square)(char *to, int64_t to_stride,
                                                              const char *from, int64_t from_stride)
{
    enum {
        SLICES = VECTOR_BYTES / 16
    };
    native strips[SLICES][SIDE], turned[SLICES];
#pragma GCC unroll 4
    for (int i = 0; i < SIDE; i++) {
#pragma GCC unroll 4
        for (int slice = 0; slice < SLICES; slice++)
            turned[slice] = *(const unaligned *)(from + (slice * SIDE + i) * from_stride);
        turn_slices(turned);
#pragma GCC unroll 4
        for (int slice = 0; slice < SLICES; slice++)
            strips[slice][i] = turned[slice];
    }
#pragma GCC unroll 4
    for (int slice = 0; slice < SLICES; slice++)
        SIZED(store_turned)(to + slice * SIDE * to_stride, to_stride, strips[slice]);
}

/* The last step in each direction may cover some elements again. */
static void SIZED(transpose)(const oc_copy *shared)
{
    oc_copy c = *shared; /* A copy, which the stores cannot alias. */
    if (c.from.row_stride < 0) {
        c.to = oc_grid_flipped(c.to, c.rows);
        c.from = oc_grid_flipped(c.from, c.rows);
    }
    const int64_t height = c.rows >= LANES ? LANES : SIDE;
    for (int64_t left = 0; left < c.columns; left += LANES) {
        for (int64_t top = 0; top < c.rows; top += height) {
            int64_t row = oc_min(top, c.rows - height), column = oc_min(left, c.columns - LANES);
            for (int64_t i = column; c.ahead.data && i < column + LANES; i++)
                oc_prefetch_far(c.ahead.data, row * c.ahead.row_stride + i * c.ahead.column_stride,
                                1);
            (height == LANES ? SIZED(transpose_square) : SIZED(transpose_strip))(
                oc_grid_at(c.to, row, column).data, c.to.row_stride,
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
    else if (writes_vectors && llabs(c->from.row_stride) == width && c->rows >= SIDE)
        SIZED(transpose)(c);
    else if (writes_vectors && stride == -width)
        SIZED(copy_by_step)(c, -1);
    else if (writes_vectors && stride == 2 * width)
        SIZED(copy_by_step)(c, 2);
    else if (writes_vectors && stride == 3 * width)
        SIZED(copy_by_step)(c, 3);
    else if (writes_vectors && stride == 4 * width)
        SIZED(copy_by_step)(c, 4);
    else // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): they may be one table.
        (c->columns < LANES ? &NARROWER : &oc_rows_portable)->by_width[width]->copy_grid(c);
}

static void SIZED(fill_at)(const oc_row *row, const int64_t *positions, int64_t count,
                           int64_t stride, int64_t length)
{
    if (length < LANES) {
        oc_rows_portable.by_width[BITS / 8]->fill_at(row, positions, count, stride, length);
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
