/* The worked examples of docs/semantics.md, through the public interface. They were written without
 * the generator, so they hold it to account as well. */
#include "suites/support/support.h"

#include <math.h>

static bool same_bits(const void *got, const void *wanted, size_t bytes)
{
    return memcmp(got, wanted, bytes) == 0;
}

#define ASSERT_BITS(got, wanted, bytes) ck_assert(same_bits(got, wanted, bytes))

START_TEST(copysign_changes_only_the_sign_bit)
{
    oc_context *c = context_for(_i);
    uint16_t x[] = {0x7c01}, out[1];
    ASSERT_OK(c, oc_copysign(c, TENSOR(x, FLOAT16, 1), oc_float(-1e-300), TENSOR(out, FLOAT16, 1)));
    ck_assert_uint_eq(out[0], 0xfc01);
    oc_context_destroy(c);
}
END_TEST

START_TEST(copysign_is_exact_on_integers)
{
    oc_context *c = context_for(_i);
    int8_t x[] = {-128, 5, -5}, y[] = {1, 0, -1}, five[] = {5};
    ASSERT_OK(c, oc_copysign_inplace(c, TENSOR(x, INT8, 3), oc_tensor(TENSOR(y, INT8, 3))));
    ASSERT_BITS(x, ((int8_t[]){-128, 5, -5}), sizeof x);

    int64_t wide[] = {(INT64_C(1) << 53) + 1};
    ASSERT_OK(c, oc_copysign_inplace(c, TENSOR(wide, INT64, 1), oc_int(-1)));
    ck_assert_int_eq(wide[0], -9007199254740993);

    ASSERT_OK(c, oc_copysign_inplace(c, TENSOR(five, INT8, 1), oc_int(200)));
    ASSERT_OK(c, oc_copysign_inplace(c, TENSOR(five, UINT8, 1), oc_int(-1)));
    ck_assert_int_eq(five[0], 5);
    ASSERT_OK(c, oc_copysign_inplace(c, TENSOR(five, INT8, 1), oc_float(-0.0)));
    ck_assert_int_eq(five[0], -5);
    oc_context_destroy(c);
}
END_TEST

START_TEST(inputs_are_read_first)
{
    oc_context *c = context_for(_i);
    float x[] = {1, -2, 3, 4};
    DLTensor *tail = TENSOR(x, FLOAT32, 3);
    tail->byte_offset = sizeof(float);
    ASSERT_OK(c, oc_copysign_inplace(c, tail, oc_tensor(TENSOR(x, FLOAT32, 3))));
    ASSERT_BITS(x, ((float[]){1, 2, -3, 4}), sizeof x);
    oc_context_destroy(c);
}
END_TEST

START_TEST(copysign_gradient)
{
    oc_context *c = context_for(_i);
    float x[] = {2, -2, 0, INFINITY}, threes[] = {3, 3, 3, 3}, dx[4];
    ASSERT_OK(c, oc_copysign_grad(c, TENSOR(x, FLOAT32, 4), oc_int(-1), TENSOR(threes, FLOAT32, 4),
                                  TENSOR(dx, FLOAT32, 4), NULL));
    ASSERT_BITS(dx, ((float[]){-3, 3, 0, NAN}), sizeof dx);

    float y[] = {1, -1, -1}, dout[] = {1, 2, 4, 8, 16, 32}, dy[] = {9, 9, 9};
    ASSERT_OK(c, oc_copysign_grad(c, TENSOR(x, FLOAT32, 2, 1), oc_tensor(TENSOR(y, FLOAT32, 3)),
                                  TENSOR(dout, FLOAT32, 2, 3), TENSOR(dx, FLOAT32, 2, 1),
                                  TENSOR(dy, FLOAT32, 3)));
    ASSERT_BITS(dx, ((float[]){-5, 40}), 2 * sizeof(float));
    ASSERT_BITS(dy, ((float[]){0, 0, 0}), sizeof dy);
    oc_context_destroy(c);
}
END_TEST

START_TEST(fill_values_are_rounded_once)
{
    const struct {
        oc_operand value;
        DLDataType dtype;
        uint32_t bits;
    } table[] = {
        {oc_float(1 + 0x1p-11 + 0x1p-30), FLOAT16, 0x3c01},
        {oc_float(1 + 0x1p-8 + 0x1p-30), BFLOAT16, 0x3f81},
        {oc_float(3.14), BFLOAT16, 0x4049},
        {oc_int((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1), FLOAT32, 0x5d800001},
        {oc_float(65519), FLOAT16, 0x7bff},
        {oc_float(65520), FLOAT16, 0x7c00},
        {oc_float(127.9), INT8, 127},
    };
    oc_context *c = context_for(_i);
    for (int i = 0; i < COUNT_OF(table); i++) {
        union {
            uint8_t u8;
            uint16_t u16;
            uint32_t u32;
        } x = {.u32 = 0};
        int bits = table[i].dtype.bits;
        ASSERT_OK(c, oc_index_fill_inplace(c, TENSOR(&x, table[i].dtype, 1), oc_int(0),
                                           TENSOR((int64_t[]){0}, INT64, 1), table[i].value));
        ck_assert_uint_eq(bits == 8 ? x.u8 : bits == 16 ? x.u16 : x.u32, table[i].bits);
    }
    oc_context_destroy(c);
}
END_TEST

START_TEST(a_refusal_names_its_cause_and_writes_nothing)
{
    oc_context *c = context_for(_i);
    int8_t x[] = {1, 2, 3}, out[] = {4, 5, 6};
    int64_t index[] = {0, 7, 2};
    ck_assert_int_eq(oc_index_fill(c, TENSOR(x, INT8, 3), oc_int(0), TENSOR(index, INT64, 3),
                                   oc_int(9), TENSOR(out, INT8, 3)),
                     OC_ERROR_ARGUMENT);
    ck_assert_str_eq(oc_context_error(c), "index_fill: index[1] = 7 is outside [-3, 3) for axis 0");
    ASSERT_BITS(out, ((int8_t[]){4, 5, 6}), sizeof out);

    ck_assert_int_eq(oc_index_fill_inplace(c, TENSOR(x, INT8, 3), oc_int(0),
                                           TENSOR(index, INT64, 1), oc_int(128)),
                     OC_ERROR_ARGUMENT);
    ck_assert_str_eq(oc_context_error(c),
                     "index_fill_: value = 128 is outside [-128, 127], the range of int8");
    ck_assert_int_eq(oc_index_fill_inplace(c, TENSOR(x, UINT8, 3), oc_int(0),
                                           TENSOR(index, INT64, 1), oc_int(-1)),
                     OC_ERROR_ARGUMENT);
    ck_assert_str_eq(oc_context_error(c),
                     "index_fill_: value = -1 is outside [0, 255], the range of uint8");
    ck_assert_int_eq(oc_copysign_inplace(c, TENSOR(x, INT8, 3), oc_tensor(TENSOR(out, INT8, 2))),
                     OC_ERROR_ARGUMENT);
    ck_assert_str_eq(oc_context_error(c),
                     "copysign_: x has shape [3] and y has [2], which do not broadcast");
    ASSERT_BITS(x, ((int8_t[]){1, 2, 3}), sizeof x);
    oc_context_destroy(c);
}
END_TEST

START_TEST(index_fill_gradient_counts_a_repeat_once)
{
    oc_context *c = context_for(_i);
    double dout[] = {1, 2, 4, 8, 16, 32}, dx[6], value = 7, dvalue;
    int32_t index[] = {2, 2};
    ASSERT_OK(c,
              oc_index_fill_grad(c, TENSOR(dout, FLOAT64, 2, 3), oc_int(1), TENSOR(index, INT32, 2),
                                 oc_tensor(SCALAR(&value, FLOAT64)), TENSOR(dout, FLOAT64, 2, 3),
                                 TENSOR(dx, FLOAT64, 2, 3), SCALAR(&dvalue, FLOAT64)));
    ASSERT_BITS(dx, ((double[]){1, 2, 0, 8, 16, 0}), sizeof dx);
    ck_assert_double_eq(dvalue, 36);
    oc_context_destroy(c);
}
END_TEST

START_TEST(signs_change_one_bit_or_wrap)
{
    oc_context *c = context_for(_i);
    uint16_t nan[] = {0x7c01}, out[1];
    ASSERT_OK(c, oc_negative(c, TENSOR(nan, FLOAT16, 1), TENSOR(out, FLOAT16, 1)));
    ck_assert_uint_eq(out[0], 0xfc01);
    ASSERT_OK(c, oc_abs(c, TENSOR(out, FLOAT16, 1), TENSOR(out, FLOAT16, 1)));
    ck_assert_uint_eq(out[0], 0x7c01);

    int8_t x[] = {-128, 5};
    ASSERT_OK(c, oc_negative_inplace(c, TENSOR(x, INT8, 2)));
    ASSERT_BITS(x, ((int8_t[]){-128, -5}), sizeof x);
    ASSERT_OK(c, oc_abs_inplace(c, TENSOR(x, INT8, 2)));
    ASSERT_BITS(x, ((int8_t[]){-128, 5}), sizeof x);

    float reals[] = {-0.0F, -2, 3}, dout[] = {1, 2, 4}, dx[3];
    bool signs[3];
    ASSERT_OK(c, oc_signbit(c, TENSOR(reals, FLOAT32, 3), TENSOR(signs, BOOL, 3)));
    ASSERT_BITS(signs, ((bool[]){true, true, false}), sizeof signs);
    ASSERT_OK(c, oc_abs_grad(c, TENSOR(reals, FLOAT32, 3), TENSOR(dout, FLOAT32, 3),
                             TENSOR(dx, FLOAT32, 3)));
    ASSERT_BITS(dx, ((float[]){0, -2, 4}), sizeof dx);
    ASSERT_OK(c, oc_negative_grad(c, TENSOR(reals, FLOAT32, 3), TENSOR(dout, FLOAT32, 3),
                                  TENSOR(dx, FLOAT32, 3)));
    ASSERT_BITS(dx, ((float[]){-1, -2, -4}), sizeof dx);
    oc_context_destroy(c);
}
END_TEST

START_TEST(selects_ignore_what_is_not_chosen)
{
    oc_context *c = context_for(_i);
    float x[] = {-0.0F, NAN}, y[] = {INFINITY, 2}, out[2], second[2];
    const DLTensor *mask = TENSOR(((bool[]){true, false}), BOOL, 2),
                   *first = TENSOR(out, FLOAT32, 2);
    const DLTensor *of_x = TENSOR(x, FLOAT32, 2), *of_y = TENSOR(y, FLOAT32, 2);
    ASSERT_OK(c, oc_where(c, mask, of_x, oc_tensor(of_y), first));
    ASSERT_BITS(out, ((float[]){-0.0F, 2}), sizeof out);
    ASSERT_OK(
        c, oc_where_grad(c, mask, of_x, oc_tensor(of_y), of_y, first, TENSOR(second, FLOAT32, 2)));
    ASSERT_BITS(out, ((float[]){INFINITY, 0}), sizeof out);
    ASSERT_BITS(second, ((float[]){0, 2}), sizeof second);

    ASSERT_OK(c, oc_masked_fill(c, of_y, mask, oc_float(7), first));
    ASSERT_BITS(out, ((float[]){7, 2}), sizeof out);
    ASSERT_OK(c, oc_masked_fill_inplace(c, of_y, mask, oc_int(5)));
    ASSERT_OK(c, oc_masked_fill_grad(c, of_x, mask, oc_tensor(SCALAR(x, FLOAT32)), of_y, first,
                                     SCALAR(second, FLOAT32)));
    ASSERT_BITS(out, ((float[]){0, 2}), sizeof out);
    ck_assert_float_eq(second[0], 5);
    oc_context_destroy(c);
}
END_TEST

START_TEST(gathers_count_from_the_end_and_sum_their_repeats)
{
    oc_context *c = context_for(_i);
    float out[4], dx[6];
    const DLTensor *x = TENSOR(((float[]){0, 1, 2, 3, 4, 5}), FLOAT32, 2, 3),
                   *result = TENSOR(out, FLOAT32, 2, 2);
    const DLTensor *index = TENSOR(((int64_t[]){1, -1, 0, 1}), INT64, 2, 2);
    ASSERT_OK(c, oc_gather(c, x, 1, index, result));
    ASSERT_BITS(out, ((float[]){1, 2, 3, 4}), sizeof out);
    ASSERT_OK(c, oc_gather_grad(c, x, 1, index, result, TENSOR(dx, FLOAT32, 2, 3)));
    ASSERT_BITS(dx, ((float[]){0, 1, 2, 3, 4, 0}), sizeof dx);

    const DLTensor *twice = TENSOR(((int32_t[]){2, -1}), INT32, 2);
    ASSERT_OK(c, oc_index_select(c, x, -1, twice, result));
    ASSERT_BITS(out, ((float[]){2, 2, 5, 5}), sizeof out);
    ASSERT_OK(c, oc_index_select_grad(c, x, -1, twice, result, TENSOR(dx, FLOAT32, 2, 3)));
    ASSERT_BITS(dx, ((float[]){0, 0, 4, 0, 0, 10}), sizeof dx);

    ck_assert_int_eq(oc_gather(c, x, 1, TENSOR(((int64_t[]){1, 1, 3, 1}), INT64, 2, 2), result),
                     OC_ERROR_ARGUMENT);
    ck_assert_str_eq(oc_context_error(c),
                     "gather: index.flat[2] = 3 is outside [-3, 3) for axis 1");
    ASSERT_BITS(out, ((float[]){2, 2, 5, 5}), sizeof out);
    oc_context_destroy(c);
}
END_TEST

START_TEST(the_last_of_a_repeat_is_scattered)
{
    oc_context *c = context_for(_i);
    float zeros[3] = {0}, out[3], dsrc[3];
    const DLTensor *x = TENSOR(zeros, FLOAT32, 3),
                   *index = TENSOR(((int64_t[]){1, 1, 0}), INT64, 3);
    oc_operand src = oc_tensor(TENSOR(((float[]){5, 6, 7}), FLOAT32, 3));
    ASSERT_OK(c, oc_scatter(c, x, 0, index, src, TENSOR(out, FLOAT32, 3)));
    ASSERT_BITS(out, ((float[]){7, 6, 0}), sizeof out);
    ASSERT_OK(c, oc_scatter_grad(c, x, 0, index, src, TENSOR(((float[]){1, 2, 4}), FLOAT32, 3),
                                 TENSOR(out, FLOAT32, 3), TENSOR(dsrc, FLOAT32, 3)));
    ASSERT_BITS(out, ((float[]){0, 0, 4}), sizeof out);
    ASSERT_BITS(dsrc, ((float[]){0, 2, 1}), sizeof dsrc);
    ASSERT_OK(c, oc_scatter_inplace(c, x, 0, index, oc_int(9)));
    ASSERT_BITS(zeros, ((float[]){9, 9, 0}), sizeof zeros);
    oc_context_destroy(c);
}
END_TEST

START_TEST(casts_round_once_and_saturate)
{
    const struct {
        DLTensor *x;
        DLDataType dtype;
        unsigned bits;
    } table[] = {
        {SCALAR(&(float){65503}, FLOAT32), FLOAT16, 0x7bff},
        {SCALAR(&(float){65505}, FLOAT32), FLOAT16, 0x7bff},
        {SCALAR(&(double){65520 - 0x1p-20}, FLOAT64), FLOAT16, 0x7bff},
        {SCALAR(&(int32_t){(1 << 24) + (1 << 16) + 1}, INT32), BFLOAT16, 0x4b81},
        {SCALAR(&(float){464}, FLOAT32), FLOAT8_E4M3FN, 0x7e},
        {SCALAR(&(float){480}, FLOAT32), FLOAT8_E4M3FN, 0x7f},
        {SCALAR(&(float){61440}, FLOAT32), FLOAT8_E5M2, 0x7c},
        {SCALAR(&(float){-0.9F}, FLOAT32), INT8, 0},
        {SCALAR(&(float){300}, FLOAT32), INT8, 127},
        {SCALAR(&(float){NAN}, FLOAT32), INT8, 0},
        {SCALAR(&(int32_t){300}, INT32), INT8, 44},
    };
    oc_context *c = context_for(_i);
    for (int i = 0; i < COUNT_OF(table); i++) {
        union {
            uint8_t u8;
            uint16_t u16;
        } out;
        ASSERT_OK(c, oc_astype(c, table[i].x, table[i].dtype, SCALAR(&out, table[i].dtype)));
        ck_assert_uint_eq(table[i].dtype.bits == 8 ? out.u8 : out.u16, table[i].bits);
    }
    oc_context_destroy(c);
}
END_TEST

static int double_until_negative(const void *in, void *out, void *user)
{
    (void)user;
    *(int32_t *)out = 2 * *(const int32_t *)in;
    return *(const int32_t *)in < 0 ? 17 : 0;
}

START_TEST(apply_stops_at_the_first_failure)
{
    oc_context *c = context_for(_i);
    int32_t x[] = {1, 2, -3, 4};
    ck_assert_int_eq(oc_apply_inplace(c, TENSOR(x, INT32, 4), 0, double_until_negative, NULL), 17);
    ck_assert_str_eq(oc_context_error(c), "apply_: f failed with status 17");
    ASSERT_BITS(x, ((int32_t[]){2, 4, -3, 4}), sizeof x);
    oc_context_destroy(c);
}
END_TEST

static int fail_block(const void *in, void *out, int64_t count, void *stream, void *user)
{
    (void)in, (void)out, (void)count, (void)stream, (void)user;
    return 42;
}

/* Outputs with gaps pass through scratch memory, in rows or, from a transposed x, in tiles. */
START_TEST(a_block_function_that_writes_nothing_changes_nothing)
{
    oc_context *c = context_for(_i);
    int32_t x[16 * 16] = {0}, out[16 * 32], before[16 * 32];
    for (int i = 0; i < COUNT_OF(out); i++)
        before[i] = out[i] = 1000 + i;
    DLTensor *gapped = TENSOR(out, INT32, 16, 16), *transposed = TENSOR(x, INT32, 16, 16);
    gapped->strides = (int64_t[]){32, 2};
    transposed->strides = (int64_t[]){1, 16};
    ck_assert_int_eq(oc_apply_blocks_inplace(c, gapped, 0, fail_block, NULL), 42);
    ck_assert_int_eq(oc_apply_blocks(c, transposed, 0, fail_block, NULL, gapped), 42);
    ASSERT_BITS(out, before, sizeof out);
    oc_context_destroy(c);
}
END_TEST

Suite *make_suite(void)
{
    const TTest *const all[] = {copysign_changes_only_the_sign_bit,
                                copysign_is_exact_on_integers,
                                inputs_are_read_first,
                                copysign_gradient,
                                fill_values_are_rounded_once,
                                a_refusal_names_its_cause_and_writes_nothing,
                                index_fill_gradient_counts_a_repeat_once,
                                signs_change_one_bit_or_wrap,
                                selects_ignore_what_is_not_chosen,
                                gathers_count_from_the_end_and_sum_their_repeats,
                                the_last_of_a_repeat_is_scattered,
                                casts_round_once_and_saturate,
                                apply_stops_at_the_first_failure,
                                a_block_function_that_writes_nothing_changes_nothing,
                                NULL};
    TCase *tests;
    Suite *suite = start_suite("examples", &tests);
    for (int i = 0; all[i]; i++)
        tcase_add_loop_test(tests, all[i], 0, backend_count());
    return suite;
}
