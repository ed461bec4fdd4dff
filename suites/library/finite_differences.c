/* The gradients against the forward operations. The loss is sum(out * dout). Both operations are
 * linear near these points and all values are dyadic, so a central difference is exact. */
#include "suites/support/support.h"

enum {
    ROWS = 3,
    COLUMNS = 5,
    COUNT = ROWS * COLUMNS,
};

static const double step = 0x1p-10;

typedef struct {
    oc_context *context;
    double x[COUNT], y[COUNT], value, dout[COUNT], out[COUNT];
    int64_t x_shape[2], y_shape[2], axis, index[3];
} point;

static point start(int backend)
{
    point p = {.context = context_for(backend), .value = 0.75, .index = {2, -3, 2}};
    for (int i = 0; i < COUNT; i++) {
        p.x[i] = (i % 3 ? 0.25 : -0.5) * (i + 1);
        p.y[i] = (i * 7 % 4 < 2 ? 1 : -1) * (i + 0.5);
        p.dout[i] = i * 5 % 11 - 4.25;
    }
    return p;
}

#define X(p) TENSOR((p)->x, FLOAT64, (p)->x_shape[0], (p)->x_shape[1])
#define Y(p) TENSOR((p)->y, FLOAT64, (p)->y_shape[0], (p)->y_shape[1])
#define MATRIX(data) TENSOR(data, FLOAT64, ROWS, COLUMNS)

static oc_status copysign_at(point *p)
{
    return oc_copysign(p->context, X(p), oc_tensor(Y(p)), MATRIX(p->out));
}

static oc_status index_fill_at(point *p)
{
    return oc_index_fill(p->context, MATRIX(p->x), oc_int(p->axis), TENSOR(p->index, INT64, 3),
                         oc_tensor(SCALAR(&p->value, FLOAT64)), MATRIX(p->out));
}

static double slope(point *p, oc_status (*forward)(point *), double *variable)
{
    double centre = *variable, difference = 0;
    for (int side = -1; side <= 1; side += 2) {
        *variable = centre + side * step;
        ASSERT_OK(p->context, forward(p));
        for (int i = 0; i < COUNT; i++)
            difference += side * p->out[i] * p->dout[i];
    }
    *variable = centre;
    return difference / (2 * step);
}

START_TEST(copysign_matches)
{
    static const int64_t shapes[][4] = {{ROWS, COLUMNS, ROWS, COLUMNS},
                                        {ROWS, 1, 1, COLUMNS},
                                        {1, COLUMNS, ROWS, COLUMNS},
                                        {1, 1, ROWS, COLUMNS},
                                        {ROWS, COLUMNS, ROWS, 1}};
    point p = start(_i);
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        memcpy(p.x_shape, shapes[k], sizeof p.x_shape);
        memcpy(p.y_shape, shapes[k] + 2, sizeof p.y_shape);
        double dx[COUNT], dy[COUNT];
        DLTensor *dx_tensor = X(&p), *dy_tensor = Y(&p);
        dx_tensor->data = dx;
        dy_tensor->data = dy;
        ASSERT_OK(p.context, oc_copysign_grad(p.context, X(&p), oc_tensor(Y(&p)), MATRIX(p.dout),
                                              dx_tensor, dy_tensor));
        for (int i = 0; i < p.x_shape[0] * p.x_shape[1]; i++)
            ck_assert_double_eq(dx[i], slope(&p, copysign_at, &p.x[i]));
        for (int i = 0; i < p.y_shape[0] * p.y_shape[1]; i++)
            ck_assert_double_eq(dy[i], slope(&p, copysign_at, &p.y[i]));
    }
    oc_context_destroy(p.context);
}
END_TEST

START_TEST(index_fill_matches)
{
    point p = start(_i);
    for (p.axis = 0; p.axis < 2; p.axis++) {
        double dx[COUNT], dvalue;
        ASSERT_OK(p.context, oc_index_fill_grad(
                                 p.context, MATRIX(p.x), oc_int(p.axis), TENSOR(p.index, INT64, 3),
                                 oc_tensor(SCALAR(&p.value, FLOAT64)), MATRIX(p.dout), MATRIX(dx),
                                 SCALAR(&dvalue, FLOAT64)));
        for (int i = 0; i < COUNT; i++)
            ck_assert_double_eq(dx[i], slope(&p, index_fill_at, &p.x[i]));
        ck_assert_double_ne(dvalue, 0);
        ck_assert_double_eq(dvalue, slope(&p, index_fill_at, &p.value));
    }
    oc_context_destroy(p.context);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("finite differences", &tests);
    tcase_add_loop_test(tests, copysign_matches, 0, backend_count());
    tcase_add_loop_test(tests, index_fill_matches, 0, backend_count());
    return suite;
}
