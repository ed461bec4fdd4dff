/* The kernels that compute, for every width. The including file supplies VECTOR_BYTES, stream() and
 * stream_lines(). */
#include "optimized/cpu/rows/indexed.h"
#include "optimized/cpu/rows/spans.h"
#include "optimized/cpu/rows/template.h"

#define BITS 8
#include "optimized/cpu/rows/loops_template.h"
#define BITS 16
#include "optimized/cpu/rows/loops_template.h"
#define BITS 32
#include "optimized/cpu/rows/loops_template.h"
#define BITS 64
#include "optimized/cpu/rows/loops_template.h"
