#include "suites/support/support.h"

#include <stdlib.h>

Suite *start_suite(const char *name, TCase **tests)
{
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_set_timeout(*tests, 300);
    suite_add_tcase(suite, *tests);
    return suite;
}

int backend_count(void)
{
    int levels = 0;
    while (oc_backend_cpu_isa(oc_cpu_isa_name(levels)))
        levels++;
    return 1 + levels;
}

oc_context *context_for(int backend)
{
    oc_context *context;
    const oc_backend *table =
        backend ? oc_backend_cpu_isa(oc_cpu_isa_name(backend - 1)) : oc_backend_reference();
    ck_assert_int_eq(oc_context_create(table, &context), OC_OK);
    return context;
}

int main(void)
{
    SRunner *runner = srunner_create(make_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
