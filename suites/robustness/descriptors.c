/* Each tensor argument of each call, spoiled in each way: a status, a message, and no write. */
#include "suites/support/support.h"

enum {
    X,
    Y,
    DOUT,
    OUT,
    DY,
    INDEX,
    AXIS,
    VALUE,
    DVALUE,
    ROLE_COUNT,
    CALL_COUNT = 10,
};

#define ROLES(a, b, c, d, e) (1 << (a) | 1 << (b) | 1 << (c) | 1 << (d) | 1 << (e))
static const int roles_of_call[CALL_COUNT] = {
    ROLES(X, Y, OUT, X, X),          ROLES(X, Y, X, X, X),
    ROLES(X, Y, DOUT, OUT, DY),      ROLES(X, AXIS, INDEX, VALUE, OUT),
    ROLES(X, AXIS, INDEX, VALUE, X), ROLES(X, AXIS, INDEX, VALUE, OUT) | 1 << DOUT | 1 << DVALUE,
    ROLES(X, OUT, X, X, X),          ROLES(X, X, X, X, X),
    ROLES(X, OUT, X, X, X),          ROLES(X, X, X, X, X),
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

static oc_status call(oc_context *c, int which, const DLTensor t[ROLE_COUNT])
{
    oc_operand y = oc_tensor(&t[Y]), axis = oc_tensor(&t[AXIS]), value = oc_tensor(&t[VALUE]);
    switch (which) {
    case 0:
        return oc_copysign(c, &t[X], y, &t[OUT]);
    case 1:
        return oc_copysign_inplace(c, &t[X], y);
    case 2:
        return oc_copysign_grad(c, &t[X], y, &t[DOUT], &t[OUT], &t[DY]);
    case 3:
        return oc_index_fill(c, &t[X], axis, &t[INDEX], value, &t[OUT]);
    case 4:
        return oc_index_fill_inplace(c, &t[X], axis, &t[INDEX], value);
    case 5:
        return oc_index_fill_grad(c, &t[X], axis, &t[INDEX], value, &t[DOUT], &t[OUT], &t[DVALUE]);
    case 6:
        return oc_apply(c, &t[X], 0, zero, NULL, &t[OUT]);
    case 7:
        return oc_apply_inplace(c, &t[X], 0, zero, NULL);
    case 8:
        return oc_apply_blocks(c, &t[X], 0, zero_block, NULL, &t[OUT]);
    default:
        return oc_apply_blocks_inplace(c, &t[X], 0, zero_block, NULL);
    }
}

typedef struct {
    int64_t words[ROLE_COUNT][4];
} memory;

static void describe(DLTensor t[ROLE_COUNT], memory *m)
{
    static int64_t shape[] = {2, 3};
    memset(m, 0x3c, sizeof *m);
    m->words[Y][0] = m->words[INDEX][1] = -1;
    m->words[VALUE][0] = m->words[AXIS][0] = m->words[INDEX][0] = 0;
    for (int role = 0; role < ROLE_COUNT; role++) {
        t[role] = *SCALAR(m->words[role], role == INDEX || role == AXIS ? INT64 : FLOAT32);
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
        {INT64_MAX, 1}, {INT64_MIN, 1}, {1, INT64_MAX / 8}, {-(INT64_C(1) << 58), 1}};
    static const DLDataType dtypes[] = {{kDLFloat, 32, 4},  {kDLFloat, 32, 0}, {99, 32, 1},
                                        {kDLFloat, 8, 1},   {kDLInt, 0, 1},    {kDLUInt, 32, 1},
                                        {kDLComplex, 64, 1}};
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
        oc_status status = call(context, which, t);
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
            if (roles_of_call[which] >> role & 1)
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
        ck_assert_int_eq(call(NULL, which, t), OC_ERROR_ARGUMENT);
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
START_TEST(an_endless_index_is_out_of_memory)
{
    oc_context *context = context_for(_i);
    float x[] = {1, 2};
    DLTensor index = *TENSOR(&(int32_t){0}, INT32, INT64_C(1) << 60);
    index.strides = &(int64_t){0};
    ck_assert_int_eq(
        oc_index_fill_inplace(context, TENSOR(x, FLOAT32, 2), oc_int(0), &index, oc_int(5)),
        OC_ERROR_MEMORY);
    ck_assert(x[0] == 1);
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
    oc_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("descriptors", &tests);
    tcase_add_loop_test(tests, hostile_tensors_are_refused, 0, backend_count());
    tcase_add_loop_test(tests, other_hostile_arguments_are_refused, 0, backend_count());
    tcase_add_loop_test(tests, an_endless_index_is_out_of_memory, 0, backend_count());
    tcase_add_loop_test(tests, huge_empty_tensors_are_accepted, 0, backend_count());
    return suite;
}
