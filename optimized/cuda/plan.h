/* From views to the loop that a kernel walks. It knows nothing of CUDA's runtime. */
#ifndef OC_CUDA_PLAN_H
#define OC_CUDA_PLAN_H

#include "opconform_cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "core/view.h"

/* Views of one shape, not empty: the output, then inputs. A NULL input reads as zeros. One without
 * data is a counter, of which a kernel uses only the offsets. */
typedef struct {
    const oc_view *views[OC_CUDA_OPERANDS];
    int leader; /* Its memory order is followed. */
    bool
        shifted; /* The kernel moves its operands by an index, so tiles and a skew are of no use. */
} oc_cuda_operands;

/* A pack holds elements of the output's width, or the first input's if that is wider and not
 * shifted. */
void oc_cuda_plan_map(oc_cuda_loop *loop, oc_cuda_operands operands, bool always_wide);

/* If the loop is large and its rows are long, takes their whole bands of columns out of it, into a
 * loop that finishes one band before the next. The loop must be `shifted`. */
bool oc_cuda_take_bands(oc_cuda_loop *loop, oc_cuda_loop *bands, int lanes);

/* The sums' kernel is compiled so that a multiprocessor holds this many of its blocks at once. */
enum {
    OC_CUDA_RESIDENT_SUM_BLOCKS = 4
};

/* How a sum is shared out. Each total's terms are dealt to `threads_per_total` threads in turn. */
typedef struct {
    bool along_rows; /* A pack holds terms of one total; if not, one term each of several. */
    int split;       /* Axes below it are like axis 0, summed or kept. The rest are the other. */
    int64_t kept_steps, summed_steps;
    int64_t threads_per_total; /* Along rows, a power of two or whole blocks. */
    int threads_per_part;      /* Those of them that add up within a block. */
    int64_t parts;             /* Of each total. Several need a second kernel. */
    int64_t totals;            /* With the lanes of packs that lie past a row's end. */
    int finishers;             /* Threads for each total in the second kernel. A power of two. */
} oc_cuda_sum;

/* Sums over the axes where operand `totals` has stride 0. The plan depends on shapes, strides
 * and the count of multiprocessors, and not on addresses. */
void oc_cuda_plan_sum(oc_cuda_loop *loop, oc_cuda_sum *sum, oc_cuda_operands operands, int totals,
                      int multiprocessors, bool always_wide);

#ifdef __cplusplus
}
#endif

#endif
