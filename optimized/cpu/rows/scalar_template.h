/* Portable kernels for elements of BITS bits, free of branches so that compilers vectorize them. */
#define element SIZED(element)

typedef UINT element __attribute__((may_alias));

static void SIZED(copy)(const oc_row *row, int64_t begin, int64_t end)
{
    if (row->out != row->first)
        memcpy((element *)row->out + begin, (const element *)row->first + begin,
               (size_t)(end - begin) * sizeof(element));
}

static void SIZED(fill)(const oc_row *row, int64_t begin, int64_t end)
{
    element *out = row->out, value = (element)row->constant;
    for (int64_t i = begin; i < end; i++)
        out[i] = value;
}

static void SIZED(select)(const oc_row *row, int64_t begin, int64_t end)
{
    element *out = row->out, value = (element)row->constant;
    const element *x = row->first;
    const int8_t *mask = row->control;
    if (row->repeated) {
        (*mask ? SIZED(fill) : SIZED(copy))(row, begin, end);
        return;
    }
#pragma omp simd
    for (int64_t i = begin; i < end; i++)
        out[i] = x[i] ^ ((x[i] ^ value) & (element)mask[i]);
}

static void SIZED(select_slices)(const oc_row *row, int64_t count, int64_t length)
{
    const int8_t *mask = row->control;
    for (int64_t i = 0; i < count; i++)
        (mask[i] ? SIZED(fill) : SIZED(copy))(row, i * length, (i + 1) * length);
}

static void SIZED(keep)(const oc_row *row, int64_t begin, int64_t end)
{
    element *out = row->out;
    const element *x = row->first;
    const int8_t *mask = row->control;
    if (row->repeated) {
        element all = (element)*mask;
#pragma omp simd
        for (int64_t i = begin; i < end; i++)
            out[i] = x[i] & all;
        return;
    }
#pragma omp simd
    for (int64_t i = begin; i < end; i++)
        out[i] = x[i] & (element)mask[i];
}

static inline element SIZED(float_with_sign)(element x, element y)
{
    return x ^ ((x ^ y) & SIGN);
}

static inline element SIZED(int_with_sign)(element x, element y)
{
    element flip = (element)((INT)(x ^ y) >> (BITS - 1));
    return (element)((x ^ flip) - flip);
}

static inline void SIZED(map_signs)(const oc_row *row, int64_t begin, int64_t end,
                                    element (*with_sign)(element, element))
{
    element *out = row->out;
    const element *x = row->first, *y = row->control;
    if (row->repeated) {
        element only = *y;
#pragma omp simd
        for (int64_t i = begin; i < end; i++)
            out[i] = with_sign(x[i], only);
        return;
    }
#pragma omp simd
    for (int64_t i = begin; i < end; i++)
        out[i] = with_sign(x[i], y[i]);
}

static void SIZED(copysign_float)(const oc_row *row, int64_t begin, int64_t end)
{
    SIZED(map_signs)(row, begin, end, SIZED(float_with_sign));
}

static void SIZED(copysign_int)(const oc_row *row, int64_t begin, int64_t end)
{
    SIZED(map_signs)(row, begin, end, SIZED(int_with_sign));
}

static inline element SIZED(gradient)(element x, element y, element dout, element infinity)
{
    element magnitude = x & (element)~SIGN, nan = infinity | infinity >> 1;
    element term = magnitude >= infinity ? nan : dout ^ ((x ^ y) & SIGN);
    return magnitude == 0 ? 0 : term;
}

static inline void SIZED(map_gradients)(const oc_row *row, int64_t begin, int64_t end,
                                        element (*gradient)(element, element, element, element))
{
    element *out = row->out, infinity = (element)row->constant;
    const element *first = row->first, *dout = row->second, *control = row->control;
    if (row->repeated) {
        element only = *control;
#pragma omp simd
        for (int64_t i = begin; i < end; i++)
            out[i] = gradient(first[i], only, dout[i], infinity);
        return;
    }
#pragma omp simd
    for (int64_t i = begin; i < end; i++)
        out[i] = gradient(first[i], control[i], dout[i], infinity);
}

static void SIZED(copysign_grad)(const oc_row *row, int64_t begin, int64_t end)
{
    SIZED(map_gradients)(row, begin, end, SIZED(gradient));
}

static inline element SIZED(term)(element y, element x, element dout, element infinity)
{
    return SIZED(gradient)(x, y, dout, infinity);
}

static void SIZED(copysign_term)(const oc_row *row, int64_t begin, int64_t end)
{
    SIZED(map_gradients)(row, begin, end, SIZED(term));
}

static void SIZED(copy_grid)(oc_grid to, oc_grid from, int64_t rows, int64_t columns)
{
    const int64_t width = sizeof(element);
    for (int64_t row = 0; row < rows; row++) {
        char *target = to.data + row * to.row_stride;
        const char *source = from.data + row * from.row_stride;
        if (to.column_stride == width && from.column_stride == 0) {
            SIZED(fill)(&(oc_row){.out = target, .constant = *(const element *)source}, 0, columns);
        } else if (to.column_stride == width && from.column_stride == width) {
            memcpy(target, source, (size_t)(columns * width));
        } else {
#pragma GCC unroll 4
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
    .select = SIZED(select),
    .keep = SIZED(keep),
    .copysign_float = SIZED(copysign_float),
    .copysign_int = SIZED(copysign_int),
    .copysign_grad = SIZED(copysign_grad),
    .copysign_term = SIZED(copysign_term),
    .select_slices = SIZED(select_slices),
    .copy_grid = SIZED(copy_grid),
    .fill_at = SIZED(fill_at),
};

#undef element
#undef BITS
