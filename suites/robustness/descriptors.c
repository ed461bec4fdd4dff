/* Each tensor argument of each call, spoiled in each way: a status, a message, and no write. */
#include "suites/support/support.h"

enum {
    X,
    Y,
    DOUT,
    OUT,
    DY,
    MASK,
    FLAGS, /* The result of signbit. */
    PLACES,
    INDEX,
    AXIS,
    VALUE,
    DVALUE,
    ROLE_COUNT,
    CALL_COUNT = 30,
};

static int zero_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)in, (void)stream, (void)user;
    memset(out, 0, (size_t)count * sizeof(float));
    return 0;
}

static int zero(const void *in, void *out, void *user)
{
    return zero_block(in, out, 1, NULL, user);
}

/* Notes in `used` that the call takes that tensor. */
#define T(role) (used[role] = true, &t[role])

/* Each public function, by number. */
static oc_status call(oc_context *c, int which, const DLTensor t[ROLE_COUNT], bool used[ROLE_COUNT])
{
#define CALL(function, ...)                                                                        \
    if (which-- == 0)                                                                              \
    return function(c, __VA_ARGS__)
    CALL(oc_copysign, T(X), oc_tensor(T(Y)), T(OUT));
    CALL(oc_copysign_inplace, T(X), oc_tensor(T(Y)));
    CALL(oc_copysign_grad, T(X), oc_tensor(T(Y)), T(DOUT), T(OUT), T(DY));
    CALL(oc_index_fill, T(X), oc_tensor(T(AXIS)), T(INDEX), oc_tensor(T(VALUE)), T(OUT));
    CALL(oc_index_fill_inplace, T(X), oc_tensor(T(AXIS)), T(INDEX), oc_tensor(T(VALUE)));
    CALL(oc_index_fill_grad, T(X), oc_tensor(T(AXIS)), T(INDEX), oc_tensor(T(VALUE)), T(DOUT),
         T(OUT), T(DVALUE));
    CALL(oc_apply, T(X), 0, zero, NULL, T(OUT));
    CALL(oc_apply_inplace, T(X), 0, zero, NULL);
    CALL(oc_apply_blocks, T(X), 0, zero_block, NULL, T(OUT));
    CALL(oc_apply_blocks_inplace, T(X), 0, zero_block, NULL);
    CALL(oc_signbit, T(X), T(FLAGS));
    CALL(oc_negative, T(X), T(OUT));
    CALL(oc_negative_inplace, T(X));
    CALL(oc_negative_grad, T(X), T(DOUT), T(OUT));
    CALL(oc_abs, T(Y), T(OUT));
    CALL(oc_abs_inplace, T(Y));
    CALL(oc_abs_grad, T(Y), T(DOUT), T(OUT));
    CALL(oc_where, T(MASK), T(X), oc_tensor(T(Y)), T(OUT));
    CALL(oc_where_grad, T(MASK), T(X), oc_tensor(T(Y)), T(DOUT), T(OUT), T(DY));
    CALL(oc_masked_fill, T(X), T(MASK), oc_tensor(T(VALUE)), T(OUT));
    CALL(oc_masked_fill_inplace, T(X), T(MASK), oc_tensor(T(VALUE)));
    CALL(oc_masked_fill_grad, T(X), T(MASK), oc_tensor(T(VALUE)), T(DOUT), T(OUT), T(DVALUE));
    CALL(oc_astype, T(X), BOOL, T(FLAGS));
    CALL(oc_index_select, T(Y), 0, T(INDEX), T(OUT));
    CALL(oc_index_select_grad, T(X), 0, T(INDEX), T(Y), T(OUT));
    CALL(oc_gather, T(Y), 0, T(PLACES), T(OUT));
    CALL(oc_gather_grad, T(X), 0, T(PLACES), T(DOUT), T(OUT));
    CALL(oc_scatter, T(Y), 0, T(PLACES), oc_tensor(T(X)), T(OUT));
    CALL(oc_scatter_inplace, T(Y), 0, T(PLACES), oc_tensor(T(X)));
    CALL(oc_scatter_grad, T(X), 0, T(PLACES), oc_tensor(T(Y)), T(DOUT), T(OUT), T(DY));
    ck_abort_msg("there is no such call");
}

typedef struct {
    int64_t words[ROLE_COUNT][6];
} memory;

static void describe(DLTensor t[ROLE_COUNT], memory *m)
{
    static int64_t shape[] = {2, 3};
    memset(m, 0x3c, sizeof *m);
    m->words[Y][0] = m->words[Y][2] = m->words[INDEX][1] = -1;
    m->words[VALUE][0] = m->words[AXIS][0] = m->words[INDEX][0] = 0;
    memset(m->words[PLACES], 0, sizeof m->words[PLACES]);
    m->words[MASK][0] = 1;
    for (int role = 0; role < ROLE_COUNT; role++) {
        t[role] = *SCALAR(m->words[role], role == MASK || role == FLAGS    ? BOOL
                                          : role >= PLACES && role <= AXIS ? INT64
                                                                           : FLOAT32);
        t[role].ndim = role < INDEX ? 2 : role == INDEX;
        t[role].shape = shape;
    }
}

/* Returns what the message must say, or NULL past the last way. */
static const char *spoil(DLTensor *t, int way)
{
    static int64_t ones[OC_MAX_RANK + 1] = {1}, negative[] = {2, -3}, two_by_three[] = {2, 3};
    static int64_t huge[] = {INT64_C(1) << 32, INT64_C(1) << 32}, wide[] = {INT64_C(1) << 62, 1};
    static int64_t strides[][2] = {
        {INT64_MAX, 1}, {INT64_MIN, 1}, {1, 0}, {-(INT64_C(1) << 58), 1}};
    static const DLDataType dtypes[] = {{kDLFloat, 32, 4},  {kDLFloat, 32, 0}, {99, 32, 1},
                                        {kDLFloat, 8, 1},   {kDLInt, 0, 1},    {kDLUInt, 32, 1},
                                        {kDLComplex, 64, 1}};
    strides[2][1] = INT64_MAX / 2 / (t->dtype.bits / 8); /* Only the last element is too far. */
    wide[1] = t->dtype.bits == 8 ? 2 : 1;                /* Wider ones overflow only in bytes. */
    if (way < COUNT_OF(dtypes))
        return t->dtype = dtypes[way], "has dtype (code";
    way -= COUNT_OF(dtypes);
    if (way < COUNT_OF(strides))
        return t->ndim = 2, t->shape = two_by_three, t->strides = strides[way], "overflow";
    switch (way - COUNT_OF(strides)) {
    case 0:
        return t->ndim = -1, "rank -1";
    case 1:
        return t->ndim = OC_MAX_RANK + 1, t->shape = ones, "rank 33";
    case 2:
        return t->ndim = 2, t->shape = NULL, "NULL shape";
    case 3:
        return t->ndim = 2, t->shape = negative, "negative length -3";
    case 4:
        return t->ndim = 2, t->shape = huge, "overflows";
    case 5:
        return t->ndim = 2, t->shape = wide, "overflows";
    case 6:
        return t->data = NULL, "NULL data";
    case 7:
        return t->byte_offset = UINT64_MAX - 7, "overflow";
    case 8:
        return t->byte_offset = 1, "aligned";
    case 9:
        return t->device.device_type = (DLDeviceType)2, "device type 2";
    default:
        return NULL;
    }
}

static void assert_each_way_is_refused(oc_context *context, int which, int role)
{
    DLTensor t[ROLE_COUNT];
    memory m;
    for (int way = 0;; way++) {
        describe(t, &m);
        memory before = m;
        const char *cause = spoil(&t[role], way);
        bool used[ROLE_COUNT] = {0};
        oc_status status = call(context, which, t, used);
        if (!used[role])
            return;
        if (cause && strcmp(cause, "aligned") == 0 && t[role].dtype.bits == 8)
            continue;
        if (!cause) {
            ASSERT_OK(context, status);
            ck_assert_mem_ne(&m, &before, sizeof m);
            return;
        }
        ck_assert_msg(status == OC_ERROR_ARGUMENT && strstr(oc_context_error(context), cause),
                      "call %d, role %d, way %d: status %d, %s", which, role, way, status,
                      oc_context_error(context));
        ck_assert_mem_eq(&m, &before, sizeof m);
    }
}

START_TEST(hostile_tensors_are_refused)
{
    oc_context *context = context_for(_i);
    for (int which = 0; which < CALL_COUNT; which++)
        for (int role = 0; role < ROLE_COUNT; role++)
            assert_each_way_is_refused(context, which, role);
    oc_context_destroy(context);
}
END_TEST

#define ASSERT_REFUSED(expression, cause)                                                          \
    ck_assert_msg((expression) == OC_ERROR_ARGUMENT && strstr(oc_context_error(c), cause), "%s",   \
                  oc_context_error(c))

START_TEST(other_hostile_arguments_are_refused)
{
    oc_context *c = context_for(_i);
    DLTensor t[ROLE_COUNT];
    memory m;
    describe(t, &m);
    memory before = m;
    oc_operand unknown = {.kind = (oc_operand_kind)9};
    int rank;
    for (int which = 0; which < CALL_COUNT; which++)
        ck_assert_int_eq(call(NULL, which, t, (bool[ROLE_COUNT]){0}), OC_ERROR_ARGUMENT);
    ASSERT_REFUSED(oc_copysign(c, &t[X], unknown, &t[OUT]), "kind 9");
    ASSERT_REFUSED(oc_copysign(c, &t[X], oc_int(1), NULL), "out is NULL");
    ASSERT_REFUSED(oc_broadcast_shape(c, &t[X], oc_int(1), &rank, NULL), "shape is NULL");
    int64_t shape[OC_MAX_RANK], n = INT64_C(1) << 40;
    const DLTensor *column = TENSOR(NULL, FLOAT32, n, 1);
    ASSERT_REFUSED(oc_broadcast_shape(c, column, oc_tensor(TENSOR(NULL, INT8, n)), &rank, shape),
                   "overflows");
    ASSERT_OK(c, oc_broadcast_shape(c, column, oc_tensor(TENSOR(NULL, INT8, 3)), &rank, shape));
    ck_assert(rank == 2 && shape[0] == n && shape[1] == 3);
    ASSERT_REFUSED(oc_copysign_grad(c, &t[X], oc_int(1), &t[DOUT], &t[OUT], &t[DY]),
                   "dy must be NULL");
    ASSERT_REFUSED(oc_copysign_grad(c, &t[INDEX], oc_int(1), &t[INDEX], &t[INDEX], NULL),
                   "only floats");
    ASSERT_REFUSED(oc_index_fill_inplace(c, &t[X], oc_float(0), &t[INDEX], oc_int(1)),
                   "axis must be");
    ASSERT_REFUSED(oc_index_fill_inplace(c, &t[X], oc_int(0), NULL, oc_int(1)), "index is NULL");
    ASSERT_REFUSED(oc_index_fill_inplace(c, &t[X], oc_int(0), &t[INDEX], unknown), "kind 9");
    ASSERT_REFUSED(oc_astype(c, &t[X], (DLDataType){kDLComplex, 64, 1}, &t[OUT]), "dtype");
    ASSERT_REFUSED(oc_astype(c, &t[X], INT32, &t[OUT]), "out has dtype float32");
    ASSERT_REFUSED(oc_negative_inplace(c, TENSOR(m.words, FLOAT8_E5M2, 2)), "float8_e5m2");
    ASSERT_REFUSED(oc_apply_inplace(c, &t[X], 2, zero, NULL), "flags");
    ASSERT_REFUSED(oc_apply_inplace(c, &t[X], 0, NULL, NULL), "f is NULL");
    ASSERT_REFUSED(oc_context_set_threads(c, -1), "threads");
    ASSERT_REFUSED(oc_context_set_streaming_threshold(c, -2), "neither a count");
    ck_assert_mem_eq(&m, &before, sizeof m);
    oc_context_destroy(c);
    ck_assert_int_eq(oc_context_create(NULL, &c), OC_ERROR_ARGUMENT);
}
END_TEST

/* An index of stride 0 can claim more entries than any memory holds. */
START_TEST(an_endless_index_ends_at_once)
{
    oc_context *context = context_for(_i);
    float x[] = {1, 2};
    DLTensor index = *TENSOR(&(int32_t){0}, INT32, INT64_C(1) << 60);
    index.strides = &(int64_t){0};
    ASSERT_OK(context,
              oc_index_fill_inplace(context, TENSOR(x, FLOAT32, 2), oc_int(0), &index, oc_int(5)));
    ck_assert(x[0] == 5 && x[1] == 2);
    oc_context_destroy(context);
}
END_TEST

/* An empty tensor's other lengths may have any product. */
START_TEST(huge_empty_tensors_are_accepted)
{
    oc_context *context = context_for(_i);
    const int64_t n = INT64_C(1) << 62;
    const DLTensor *x = TENSOR(NULL, FLOAT32, n, 0, n), *index = TENSOR(&(int64_t){5}, INT64, 1);
    float value = 1, dvalue = 1;
    ASSERT_OK(context, oc_copysign(context, x, oc_tensor(x), x));
    ASSERT_OK(context, oc_copysign_grad(context, x, oc_tensor(x), x, x, x));
    ASSERT_OK(context, oc_apply(context, x, 0, zero, NULL, x));
    ASSERT_OK(context, oc_apply_blocks(context, x, 0, zero_block, NULL, x));
    ASSERT_OK(context, oc_index_fill(context, x, oc_int(0), index, oc_int(1), x));
    ASSERT_OK(context,
              oc_index_fill_grad(context, x, oc_int(2), index, oc_tensor(SCALAR(&value, FLOAT32)),
                                 x, x, SCALAR(&dvalue, FLOAT32)));
    ck_assert(dvalue == 0);
    const DLTensor *slice = TENSOR(NULL, FLOAT32, 1, 0, n), *mask = TENSOR(NULL, BOOL, n, 0, n);
    const DLTensor *places = TENSOR(NULL, INT64, n, 0, n);
    ASSERT_OK(context, oc_where_grad(context, mask, x, oc_tensor(x), x, x, x));
    ASSERT_OK(context, oc_astype(context, x, BOOL, mask));
    ASSERT_OK(context, oc_index_select(context, x, 0, index, slice));
    ASSERT_OK(context, oc_index_select_grad(context, x, 0, index, slice, x));
    ASSERT_OK(context, oc_gather_grad(context, x, 0, places, x, x));
    ASSERT_OK(context, oc_scatter_grad(context, x, 0, places, oc_tensor(x), x, x, x));
    oc_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("descriptors", &tests);
    tcase_add_loop_test(tests, hostile_tensors_are_refused, 0, backend_count());
    tcase_add_loop_test(tests, other_hostile_arguments_are_refused, 0, backend_count());
    tcase_add_loop_test(tests, an_endless_index_ends_at_once, 0, backend_count());
    tcase_add_loop_test(tests, huge_empty_tensors_are_accepted, 0, backend_count());
    return suite;
}
