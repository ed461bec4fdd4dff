/* Plain loops for elements of BITS bits, which each instruction set compiles for itself. */

#define DEFINE_LOOP(name, Result, Third, expression)                                               \
    static void SIZED(name##_loop)(void *out, const void *const in[], int64_t count,               \
                                   uint64_t constant)                                              \
    {                                                                                              \
        const element *as = in[0], *bs = in[1], k = (element)constant;                             \
        const Third *cs = in[2];                                                                   \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            element a = as[i], b = bs[i];                                                          \
            Third c = cs[i];                                                                       \
            (void)a, (void)b, (void)c, (void)k;                                                    \
            ((Result *)out)[i] = (Result)(expression);                                             \
        }                                                                                          \
    }
OC_EXPRESSIONS(DEFINE_LOOP)

static inline void SIZED(take_one)(char *plain, char *indexed)
{
    *(element *)plain = *(element *)indexed;
}

static inline void SIZED(put_one)(char *plain, char *indexed)
{
    *(element *)indexed = *(element *)plain;
}

static inline void SIZED(take_one_out)(char *plain, char *indexed)
{
    *(element *)plain = *(element *)indexed;
    *(element *)indexed = 0;
}

/* Along a dense last axis, the compiler may use the hardware's gather. */
#define TAKE_DENSE_ROW(Index)                                                                      \
    _Pragma("omp simd") for (int64_t i = 0; i < columns; i++)                                      \
    {                                                                                              \
        Index given = ((const Index *)index)[i];                                                   \
        out[i] = x[given + (given < 0 ? (Index)length : 0)];                                       \
    }

static void SIZED(take)(const oc_indexed *m)
{
    int64_t length = m->axis_length, columns = m->columns;
    if (m->stride != sizeof(element) || m->plain.column_stride != sizeof(element) ||
        m->base.column_stride != 0 || m->index.column_stride != m->index_width ||
        length > INT32_MAX) {
        for_each_index(m, SIZED(take_one));
        return;
    }
    for (int64_t row = 0; row < m->rows; row++) {
        element *out = (element *)oc_grid_at(m->plain, row, 0).data;
        const element *x = (const element *)oc_grid_at(m->base, row, 0).data;
        const char *index = oc_grid_at(m->index, row, 0).data;
        // NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside an OpenMP loop.
        if (m->index_width == 4) {
            TAKE_DENSE_ROW(int32_t)
        } else {
            TAKE_DENSE_ROW(int64_t)
        }
    }
}

static void SIZED(put)(const oc_indexed *m)
{
    for_each_index(m, SIZED(put_one));
}

static void SIZED(take_out)(const oc_indexed *m)
{
    for_each_index(m, SIZED(take_one_out));
}

#if BITS >= 32
static bool SIZED(are_on_axis)(const void *indices, int64_t count, int64_t axis_length)
{
    /* -n is on the axis just if its complement, n - 1, is. */
    INT highest = 0;
    for (int64_t i = 0; i < count; i++) {
        INT given = ((const INT *)indices)[i], size = given < 0 ? ~given : given;
        highest = size > highest ? size : highest;
    }
    return highest < axis_length;
}
#endif

#define LIST_LOOP(name, ...) SIZED(name##_loop),
static const oc_width_loops SIZED(loops) = {
    .expressions = {OC_EXPRESSIONS(LIST_LOOP)},
    .take = SIZED(take),
    .put = SIZED(put),
    .take_out = SIZED(take_out),
#if BITS >= 32
    .are_on_axis = SIZED(are_on_axis),
#endif
};

#undef BITS
