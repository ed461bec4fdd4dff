/* `make check-full`: every operand of copysign that 32 bits can count, and tensors past 2^31
 * elements. */
#include "suites/support/support.h"

#include <sys/mman.h>

enum {
    ROW = 1 << 16,
};

static oc_context *serial_context(int backend)
{
    oc_context *context = context_for(backend);
    oc_context_set_threads(context, 1);
    return context;
}

/* y[i] = i + shift, so that each lane meets every sign and the shifts give every pair. */
static void try_every_pair(int backend, DLDataType dtype)
{
    static uint16_t counting[2 * ROW], out[ROW];
    oc_context *context = serial_context(backend);
    for (int i = 0; i < 2 * ROW; i++)
        counting[i] = (uint16_t)i;
    for (int shift = 0; shift < ROW; shift++) {
        const uint16_t *y = counting + shift;
        uint16_t wrong =
            oc_copysign(context, TENSOR(counting, dtype, ROW),
                        oc_tensor(TENSOR((void *)y, dtype, ROW)), TENSOR(out, dtype, ROW)) != OC_OK;
        for (int i = 0; i < ROW; i++)
            wrong |= out[i] ^ ((counting[i] & 0x7fff) | (y[i] & 0x8000));
        if (wrong)
            ck_abort_msg("wrong with y = x + %d", shift);
    }
    oc_context_destroy(context);
}

START_TEST(every_float16_pair)
{
    try_every_pair(_i, FLOAT16);
}
END_TEST

START_TEST(every_bfloat16_pair)
{
    try_every_pair(_i, BFLOAT16);
}
END_TEST

START_TEST(every_float32_x_with_each_sign)
{
    static uint32_t x[ROW], y[ROW + 1], out[ROW];
    oc_context *context = serial_context(_i);
    for (uint32_t i = 0; i <= ROW; i++)
        y[i] = i << 31 | (i * 32771 & 0x7fffffff);
    for (uint32_t high = 0; high < ROW; high++) {
        for (uint32_t i = 0; i < ROW; i++)
            x[i] = high << 16 | i;
        for (uint32_t *signs = y; signs < y + 2; signs++) {
            uint32_t wrong = oc_copysign(context, TENSOR(x, FLOAT32, ROW),
                                         oc_tensor(TENSOR(signs, FLOAT32, ROW)),
                                         TENSOR(out, FLOAT32, ROW)) != OC_OK;
            for (int i = 0; i < ROW; i++)
                wrong |= out[i] ^ ((x[i] & 0x7fffffff) | (signs[i] & 0x80000000));
            if (wrong)
                ck_abort_msg("wrong with x = 0x%04x....", (unsigned)high);
        }
    }
    oc_context_destroy(context);
}
END_TEST

/* Past 2^31 elements. Inputs are untouched pages, which cost nothing, with a few marks. */

static const int64_t length = (INT64_C(1) << 31) + 77;
static const int64_t marks[] = {3, (INT64_C(1) << 31) - 1, INT64_C(1) << 31,
                                (INT64_C(1) << 31) + 76};

static void *zeros(size_t width)
{
    size_t bytes = (size_t)length * width;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static int8_t *marked_bytes(int8_t mark)
{
    int8_t *bytes = zeros(1);
    for (int i = 0; i < COUNT_OF(marks); i++)
        bytes[marks[i]] = mark;
    return bytes;
}

static void assert_bytes(const int8_t *bytes, int8_t at_marks, int8_t elsewhere)
{
    int64_t others = 0;
    for (int64_t i = 0; i < length; i++)
        others += bytes[i] != elsewhere;
    ck_assert_int_eq(others, COUNT_OF(marks));
    for (int i = 0; i < COUNT_OF(marks); i++)
        ck_assert_int_eq(bytes[marks[i]], at_marks);
}

static int add_one_to_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)stream, (void)user;
    for (int64_t i = 0; i < count; i++)
        ((int8_t *)out)[i] = (int8_t)(((const int8_t *)in)[i] + 1);
    return 0;
}

static int add_one(const void *in, void *out, void *user)
{
    return add_one_to_block(in, out, 1, NULL, user);
}

/* Each call changes what the one before it left. */
START_TEST(forward_operations_past_2_to_the_31)
{
    oc_context *context = context_for(_i);
    int8_t *result = zeros(1);
    const DLTensor *x = TENSOR(marked_bytes(5), INT8, length),
                   *y = TENSOR(marked_bytes(-1), INT8, length);
    const DLTensor *out = TENSOR(result, INT8, length),
                   *index = TENSOR((void *)marks, INT64, COUNT_OF(marks));
    ASSERT_OK(context, oc_apply_blocks(context, x, 0, add_one_to_block, NULL, out));
    assert_bytes(result, 6, 1);
    ASSERT_OK(context, oc_copysign_inplace(context, out, oc_int(-1)));
    assert_bytes(result, -6, -1);
    ASSERT_OK(context, oc_copysign(context, x, oc_tensor(y), out));
    assert_bytes(result, -5, 0);
    ASSERT_OK(context, oc_apply_inplace(context, out, 0, add_one, NULL));
    assert_bytes(result, -4, 1);
    ASSERT_OK(context, oc_index_fill_inplace(context, out, oc_int(0), index, oc_int(9)));
    assert_bytes(result, 9, 1);
    ASSERT_OK(context, oc_index_fill(context, x, oc_int(0), index, oc_int(7), out));
    assert_bytes(result, 7, 0);
    oc_context_destroy(context);
}
END_TEST

enum {
    ONE = 0x3c00, /* In float16. */
    TWO = 0x4000,
    MINUS_FOUR = 0xc400,
};

static uint16_t *marked_halves(void)
{
    uint16_t *halves = zeros(2);
    for (int i = 0; i < COUNT_OF(marks); i++)
        halves[marks[i]] = ONE;
    return halves;
}

START_TEST(copysign_gradient_past_2_to_the_31)
{
    oc_context *context = context_for(_i);
    uint16_t x = ONE, y = MINUS_FOUR, dx = 0;
    DLTensor expanded = *TENSOR(&y, FLOAT16, length);
    expanded.strides = &(int64_t){0};
    ASSERT_OK(context, oc_copysign_grad(context, SCALAR(&x, FLOAT16), oc_tensor(&expanded),
                                        TENSOR(marked_halves(), FLOAT16, length),
                                        SCALAR(&dx, FLOAT16), NULL));
    ck_assert_uint_eq(dx, MINUS_FOUR);
    oc_context_destroy(context);
}
END_TEST

/* dx is dout, which keeps the memory to one tensor. */
START_TEST(index_fill_gradient_past_2_to_the_31)
{
    oc_context *context = context_for(_i);
    uint16_t *halves = marked_halves(), value = 0, dvalue = 0;
    const DLTensor *dout = TENSOR(halves, FLOAT16, length);
    ASSERT_OK(context,
              oc_index_fill_grad(context, dout, oc_int(0), TENSOR((void *)(marks + 2), INT64, 2),
                                 oc_tensor(SCALAR(&value, FLOAT16)), dout, dout,
                                 SCALAR(&dvalue, FLOAT16)));
    ck_assert_uint_eq(dvalue, TWO);
    for (int i = 0; i < COUNT_OF(marks); i++)
        ck_assert_uint_eq(halves[marks[i]], i < 2 ? ONE : 0);
    oc_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("exhaustive", &tests);
    tcase_set_timeout(tests, 3600);
    tcase_add_loop_test(tests, every_float16_pair, 1, backend_count());
    tcase_add_loop_test(tests, every_bfloat16_pair, 1, backend_count());
    tcase_add_loop_test(tests, every_float32_x_with_each_sign, 1, backend_count());
    tcase_add_loop_test(tests, forward_operations_past_2_to_the_31, 1, backend_count());
    tcase_add_loop_test(tests, copysign_gradient_past_2_to_the_31, 1, backend_count());
    tcase_add_loop_test(tests, index_fill_gradient_past_2_to_the_31, 1, backend_count());
    return suite;
}
