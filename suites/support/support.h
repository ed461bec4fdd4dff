/* What the Check suites share. Each defines make_suite(), and support/main.c runs it. */
#ifndef SUITES_SUPPORT_H
#define SUITES_SUPPORT_H

#include "opconform.h"

#include <check.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

Suite *make_suite(void);

/* A suite with one test case, which is returned through `tests`. */
Suite *start_suite(const char *name, TCase **tests);

/* For loop tests: 0 is the reference, and the rest are the CPU levels that this machine runs. */
int backend_count(void);
oc_context *context_for(int backend);

#define BOOL ((DLDataType){OC_DL_BOOL, 8, 1})
#define UINT8 ((DLDataType){kDLUInt, 8, 1})
#define INT8 ((DLDataType){kDLInt, 8, 1})
#define INT32 ((DLDataType){kDLInt, 32, 1})
#define INT64 ((DLDataType){kDLInt, 64, 1})
#define FLOAT16 ((DLDataType){kDLFloat, 16, 1})
#define BFLOAT16 ((DLDataType){kDLBfloat, 16, 1})
#define FLOAT32 ((DLDataType){kDLFloat, 32, 1})
#define FLOAT64 ((DLDataType){kDLFloat, 64, 1})
#define FLOAT8_E4M3FN ((DLDataType){OC_DL_FLOAT8_E4M3FN, 8, 1})
#define FLOAT8_E5M2 ((DLDataType){OC_DL_FLOAT8_E5M2, 8, 1})

/* Pointers to row-major tensors that last until the end of the enclosing block. */
#define TENSOR(memory, type, ...)                                                                  \
    (&(DLTensor){.data = (memory),                                                                 \
                 .device = {kDLCPU, 0},                                                            \
                 .ndim = COUNT_OF(((int64_t[]){__VA_ARGS__})),                                     \
                 .dtype = (type),                                                                  \
                 .shape = (int64_t[]){__VA_ARGS__}})
#define SCALAR(memory, type) (&(DLTensor){.data = (memory), .device = {kDLCPU, 0}, .dtype = (type)})

#define ASSERT_OK(context, call) ck_assert_msg((call) == OC_OK, "%s", oc_context_error(context))

#endif
