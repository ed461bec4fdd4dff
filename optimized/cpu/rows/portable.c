#include "optimized/cpu/rows/rows.h"

#define VECTOR_BYTES 16

/* Portable C has no streaming stores, and so none to wait for. */
static void stream(void *to, const void *from, int64_t bytes)
{
    memcpy(to, from, (size_t)bytes);
}

#define stream_lines stream

static void fence(void)
{
}

#include "optimized/cpu/rows/loops.h"

#define BITS 8
#include "optimized/cpu/rows/scalar_template.h"
#define BITS 16
#include "optimized/cpu/rows/scalar_template.h"
#define BITS 32
#include "optimized/cpu/rows/scalar_template.h"
#define BITS 64
#include "optimized/cpu/rows/scalar_template.h"

#define TABLE oc_rows_portable
#include "optimized/cpu/rows/table.h"
