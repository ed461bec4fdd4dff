/* Vector kernels that move elements of BITS bits. The ends of a row go to the portable kernels, so
 * nothing outside it is ever read. */
#define vector SIZED(vector)
#define LANES (VECTOR_BYTES * 8 / BITS)
#define LINE (OC_LINE_BYTES * 8 / BITS)
#define CHUNK (OC_CHUNK_BYTES * 8 / BITS)
#define PORTABLE (oc_rows_portable.by_width[BITS / 8])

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

/* One vector of results, from element i on. `only` is the value of a fill. */
typedef vector SIZED(step)(const oc_row *row, int64_t i, vector only);

static inline __attribute__((always_inline)) void SIZED(run)(const oc_row *shared, int64_t begin,
                                                             int64_t end, SIZED(step) * step,
                                                             vector only, oc_row_kernel *portable)
{
    const oc_row row = *shared; /* A copy, which the stores cannot alias. */
    UINT *out = row.out;
    int64_t i = begin;

    /* A line is streamed whole or not at all. Aligning also spares long rows split stores. */
    if (end - begin >= (row.stream || row.leads ? 2 : 16) * LINE) {
        i += (int64_t)(-(uintptr_t)(out + begin) % OC_LINE_BYTES / sizeof(UINT));
        if (i > begin)
            portable(shared, begin, i);
        for (; row.leads && i + CHUNK <= end; i += CHUNK) {
            oc_read_ahead(row.leads, i, CHUNK);
            for (int64_t lane = 0; lane < CHUNK; lane += LANES)
                SIZED(store)(out + i + lane, step(&row, i + lane, only), row.stream);
        }
        if (row.leads)
            oc_read_ahead(row.leads, i, end - i);
        for (; row.stream && i + LINE <= end; i += LINE)
            for (int64_t lane = 0; lane < LINE; lane += LANES)
                store_streaming(out + i + lane, (native)step(&row, i + lane, only));
    }
#pragma GCC unroll 2
    for (; i + LANES <= end; i += LANES)
        *(vector *)(out + i) = step(&row, i, only);
    if (i < end)
        portable(shared, i, end);
}

static inline vector SIZED(copy_step)(const oc_row *row, int64_t i, vector only)
{
    (void)only;
    return SIZED(load)(row->in[0], i);
}

static void SIZED(copy)(const oc_row *row, int64_t begin, int64_t end)
{
    if (row->out != row->in[0])
        SIZED(run)(row, begin, end, SIZED(copy_step), (vector){0}, PORTABLE->copy);
}

static inline vector SIZED(fill_step)(const oc_row *row, int64_t i, vector only)
{
    (void)row, (void)i;
    return only;
}

static void SIZED(fill)(const oc_row *row, int64_t begin, int64_t end)
{
    SIZED(run)(row, begin, end, SIZED(fill_step), SIZED(splat)(row->constant), PORTABLE->fill);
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
    if ((uintptr_t)row.out % OC_LINE_BYTES != 0 || length % LINE != 0) {
        for (int64_t i = 0; i < count; i++)
            (mask[i] ? SIZED(fill) : SIZED(copy))(&row, i * length, (i + 1) * length);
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

/* With the step a constant, the compiler picks the elements out of whole vectors. */
OC_INLINE void SIZED(copy_by_step)(oc_grid to, oc_grid from, int64_t rows, int64_t columns,
                                   int step)
{
    for (int64_t row = 0; row < rows; row++) {
        UINT *restrict target = (UINT *)oc_grid_at(to, row, 0).data;
        const UINT *restrict source = (const UINT *)oc_grid_at(from, row, 0).data;
#pragma omp simd
        for (int64_t i = 0; i < columns; i++)
            target[i] = source[step * i];
    }
}

static void SIZED(copy_grid)(oc_grid to, oc_grid from, int64_t rows, int64_t columns)
{
#define COPY_IF_STEP_IS(step)                                                                      \
    if (from.column_stride == (step)*BITS / 8) {                                                   \
        SIZED(copy_by_step)(to, from, rows, columns, step);                                        \
        return;                                                                                    \
    }
    if (to.column_stride == sizeof(UINT) && columns >= LANES) {
        COPY_IF_STEP_IS(-1)
        COPY_IF_STEP_IS(2)
        COPY_IF_STEP_IS(3)
        COPY_IF_STEP_IS(4)
    }
    if (to.column_stride != sizeof(UINT) || from.row_stride != sizeof(UINT)) {
        PORTABLE->copy_grid(to, from, rows, columns);
        return;
    }
    int64_t whole_rows = rows - rows % SIDE, whole_columns = columns - columns % LANES;
    for (int64_t column = 0; column < whole_columns; column += LANES) {
        for (int64_t row = 0; row < whole_rows; row += SIDE) {
            /* The hardware does not foresee the next columns. Each step asks for a share of them.
             */
            const char *source = oc_grid_at(from, row, column).data;
            for (int64_t next = LANES + row / SIDE % 4; next < 2 * LANES; next += 4)
                oc_prefetch(source, next * from.column_stride, 1);
            SIZED(transpose)
            (oc_grid_at(to, row, column).data, to.row_stride, source, from.column_stride);
        }
    }
    if (whole_columns < columns)
        PORTABLE->copy_grid(oc_grid_at(to, 0, whole_columns), oc_grid_at(from, 0, whole_columns),
                            whole_rows, columns - whole_columns);
    if (whole_rows < rows)
        PORTABLE->copy_grid(oc_grid_at(to, whole_rows, 0), oc_grid_at(from, whole_rows, 0),
                            rows - whole_rows, columns);
}

static void SIZED(fill_at)(const oc_row *row, const int64_t *positions, int64_t count,
                           int64_t stride, int64_t length)
{
    if (length < LANES) {
        PORTABLE->fill_at(row, positions, count, stride, length);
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
    .copy = SIZED(copy),
    .fill = SIZED(fill),
    .select_slices = SIZED(select_slices),
    .copy_grid = SIZED(copy_grid),
    .fill_at = SIZED(fill_at),
};

#undef SIDE
#undef PORTABLE
#undef CHUNK
#undef LINE
#undef LANES
#undef vector
#undef BITS
