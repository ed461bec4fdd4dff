/* `make check-full`: every pattern of the narrow dtypes to every dtype, and every float32 to the
 * narrow floats. Each CPU level must give what the reference does. */
#include "core/bits.h"
#include "core/dtype.h"
#include "suites/support/support.h"

enum {
    ROW = 1 << 16,
    MOST_BACKENDS = 8,
};

static oc_context *contexts[MOST_BACKENDS];

static void set_up(void)
{
    for (int i = 0; i < backend_count(); i++)
        oc_context_set_threads(contexts[i] = context_for(i), 1);
}

static void tear_down(void)
{
    for (int i = 0; i < backend_count(); i++)
        oc_context_destroy(contexts[i]);
}

static DLDataType as_dlpack(const oc_dtype *dtype)
{
    return (DLDataType){(uint8_t)dtype->code, (uint8_t)(8 * dtype->width), 1};
}

/* A payload is unspecified. */
static uint64_t without_payload(const oc_dtype *dtype, uint64_t bits)
{
    uint64_t sign = oc_sign_bit(dtype);
    bool is_nan =
        oc_is_float(dtype) && oc_has_infinity(dtype) && (bits & ~sign) > oc_infinity_bits(dtype);
    return is_nan ? (bits & sign) | oc_nan_bits(dtype) : bits;
}

/* Of the patterns from `first` on. */
static void compare_row(const oc_dtype *from, const oc_dtype *to, uint64_t first, int64_t count)
{
    static _Alignas(8) char x[4 * ROW], wanted[8 * ROW], got[8 * ROW];
    for (int64_t i = 0; i < count; i++)
        oc_store_bits(x + i * from->width, from->width, first + (uint64_t)i);
    for (int backend = 0, backends = backend_count(); backend < backends; backend++) {
        if (oc_astype(contexts[backend], TENSOR(x, as_dlpack(from), count), as_dlpack(to),
                      TENSOR(backend ? got : wanted, as_dlpack(to), count)) != OC_OK)
            ck_abort_msg("%s", oc_context_error(contexts[backend]));
        bool differs = backend && memcmp(got, wanted, (size_t)(count * to->width)) != 0;
        for (int64_t i = 0; differs && i < count; i++)
            if (from == to ||
                without_payload(to, oc_load_bits(got + i * to->width, to->width)) !=
                    without_payload(to, oc_load_bits(wanted + i * to->width, to->width)))
                ck_abort_msg("backend %d: %s 0x%x to %s", backend, from->name,
                             (unsigned)(first + (uint64_t)i), to->name);
    }
}

START_TEST(every_narrow_pattern_to_every_dtype)
{
    const oc_dtype *to = &oc_dtypes[_i];
    ck_assert_int_gt(backend_count(), 1);
    for (const oc_dtype *from = oc_dtypes; from < oc_dtypes + OC_CAST_DTYPE_COUNT; from++)
        if (from->width <= 2)
            compare_row(from, to, 0, from->id == OC_BOOL ? 2 : 1 << 8 * from->width);
}
END_TEST

START_TEST(every_float32_to_a_narrow_float)
{
    const oc_dtype_id narrow[] = {OC_FLOAT16, OC_BFLOAT16, OC_FLOAT8_E4M3FN, OC_FLOAT8_E5M2};
    for (uint64_t first = 0; first <= UINT32_MAX; first += ROW)
        compare_row(&oc_dtypes[OC_FLOAT32], &oc_dtypes[narrow[_i]], first, ROW);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = start_suite("every cast", &tests);
    tcase_set_timeout(tests, 3600);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, every_narrow_pattern_to_every_dtype, 0, OC_CAST_DTYPE_COUNT);
    tcase_add_loop_test(tests, every_float32_to_a_narrow_float, 0, 4);
    return suite;
}
