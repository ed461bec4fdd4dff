#include "optimized/cpu/rows/add.h"
#include "optimized/cpu/rows/template.h"

#define BITS 8
#include "optimized/cpu/rows/scalar_template.h"
#define BITS 16
#include "optimized/cpu/rows/scalar_template.h"
#define BITS 32
#include "optimized/cpu/rows/scalar_template.h"
#define BITS 64
#include "optimized/cpu/rows/scalar_template.h"

/* Portable C has no streaming stores to wait for. */
static void fence(void)
{
}

const oc_rows oc_rows_portable = {
    .by_width = {[1] = &rows_8, [2] = &rows_16, [4] = &rows_32, [8] = &rows_64},
    .add = ADD_KERNELS,
    .fold = fold,
    .fence = fence,
};
