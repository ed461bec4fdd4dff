/* The reference's sums are exact, and the CPU backend's never vary. */
#include "harness/base/random.h"
#include "suites/support/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    int count;
    double terms[4], sum;
} exact[] = {
    {3, {1e308, 1e-308, -1e308}, 1e-308},
    {2, {1, 0x1p-53}, 1},
    {3, {1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52},
    {3, {1 + 0x1p-52, 0x1p-53, -0x1p-1074}, 1 + 0x1p-52},
    {2, {-1, 0x1p-1074}, -1},
    {3, {DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
    {2, {DBL_MAX, DBL_MAX}, INFINITY},
    {2, {0x1p-1074, 0x1p-1074}, 0x1p-1073},
    {2, {-0.0, -0.0}, -0.0},
    {2, {-0.0, 0.0}, 0.0},
    {2, {-1, 1}, 0.0},
    {0, {0}, 0.0},
    {2, {-INFINITY, 5}, -INFINITY},
    {2, {INFINITY, -INFINITY}, NAN},
};

START_TEST(the_reference_rounds_once)
{
    oc_context *c = context_for(0);
    double one = 1, y[4] = {1, 1, 1, 1}, sum = 99;
    int count = exact[_i].count;
    ASSERT_OK(c, oc_copysign_grad(c, SCALAR(&one, FLOAT64), oc_tensor(TENSOR(y, FLOAT64, count)),
                                  TENSOR((void *)exact[_i].terms, FLOAT64, count),
                                  SCALAR(&sum, FLOAT64), NULL));
    ck_assert_mem_eq(&sum, &exact[_i].sum, sizeof sum);
    oc_context_destroy(c);
}
END_TEST

enum {
    ROWS = 601,
    COLUMNS = 523,
    COUNT = ROWS * COLUMNS,
    RESULTS = ROWS + COLUMNS + 3,
};

/* Sums over the first axis, the last, both, and the filled slices of each axis. */
static void sum_every_way(oc_context *c, DLTensor *dout, double results[RESULTS])
{
    static double x[ROWS], dx[COUNT];
    for (int i = 0; i < ROWS; i++)
        x[i] = i % 3 - 0.5;
    oc_operand y = oc_tensor(dout);
    double *next = results;
    ASSERT_OK(c, oc_copysign_grad(c, TENSOR(x, FLOAT64, COLUMNS), y, dout,
                                  TENSOR(next, FLOAT64, COLUMNS), NULL));
    next += COLUMNS;
    ASSERT_OK(c, oc_copysign_grad(c, TENSOR(x, FLOAT64, ROWS, 1), y, dout,
                                  TENSOR(next, FLOAT64, ROWS, 1), NULL));
    next += ROWS;
    ASSERT_OK(c, oc_copysign_grad(c, SCALAR(x, FLOAT64), y, dout, SCALAR(next, FLOAT64), NULL));
    int64_t index[] = {500, 3, 77, -1, 260};
    for (int axis = 0; axis < 2; axis++)
        ASSERT_OK(c, oc_index_fill_grad(
                         c, dout, oc_int(axis), TENSOR(index, INT64, COUNT_OF(index)),
                         oc_tensor(SCALAR(x, FLOAT64)), dout, TENSOR(dx, FLOAT64, ROWS, COLUMNS),
                         SCALAR(next + 1 + axis, FLOAT64)));
}

START_TEST(cpu_sums_ignore_threads_instruction_set_and_layout)
{
    static double by_rows[COUNT], by_columns[COUNT];
    uint64_t state = 1;
    for (int i = 0; i < COUNT; i++)
        by_columns[i % COLUMNS * ROWS + i / COLUMNS] = by_rows[i] =
            ldexp((double)(int64_t)random_next(&state), i % 9 - 63);
    DLTensor *layouts[] = {TENSOR(by_rows, FLOAT64, ROWS, COLUMNS),
                           TENSOR(by_columns, FLOAT64, ROWS, COLUMNS)};
    layouts[1]->strides = (int64_t[]){1, ROWS};

    double rounded_once[RESULTS], first[RESULTS], other[RESULTS];
    oc_context *reference = context_for(0), *portable = context_for(1), *c = context_for(_i);
    sum_every_way(reference, layouts[0], rounded_once);
    oc_context_set_threads(portable, 1);
    sum_every_way(portable, layouts[0], first);
    ck_assert_mem_ne(first, rounded_once, sizeof first); /* So the order does matter here. */
    for (int threads = 1; threads <= 7; threads++) {
        oc_context_set_threads(c, threads);
        sum_every_way(c, layouts[threads % 2], other);
        ck_assert_mem_eq(other, first, sizeof first);
    }
    oc_context_destroy(reference);
    oc_context_destroy(portable);
    oc_context_destroy(c);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("sums", &tests);
    tcase_add_loop_test(tests, the_reference_rounds_once, 0, COUNT_OF(exact));
    tcase_add_loop_test(tests, cpu_sums_ignore_threads_instruction_set_and_layout, 1,
                        backend_count());
    return suite;
}
