#include "optimized/cuda/plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_TILED_AXIS = 16,
    SHORTEST_SKEWED_ROW = 4 * OC_CUDA_PACK_BYTES,
    FEWEST_STEPS_PER_THREAD = 4,
    SECTOR_PACKS = 2, /* The device reads memory in sectors of 32 bytes. */
    SECTOR_TOTALS = 8,
    BAND_PACKS = 32,
    FEWEST_BANDED_PACKS = 1 << 16,
};

static int64_t divide_up(int64_t count, int64_t size)
{
    return (count - 1) / size + 1;
}

static void move_axis_down(oc_cuda_loop *loop, int from, int to)
{
    oc_cuda_axis moved = loop->axes[from];
    memmove(&loop->axes[to + 1], &loop->axes[to], (size_t)(from - to) * sizeof moved);
    loop->axes[to] = moved;
}

/* Axes along which the leader stands still come last. */
static uint64_t pace(const oc_cuda_axis *axis, int leader)
{
    return (uint64_t)axis->strides[leader] - 1;
}

/* Takes the axes longer than 1, turned and sorted so that the leader moves forward in memory. */
static void read_axes(oc_cuda_loop *loop, const oc_view *const views[], int leader)
{
    memset(loop, 0, sizeof *loop);
    for (int i = 0; i < OC_CUDA_OPERANDS; i++)
        loop->data[i] = views[i] ? views[i]->data : NULL;
    for (int axis = views[leader]->rank - 1; axis >= 0; axis--) {
        struct oc_axis leading = views[leader]->axes[axis];
        if (leading.length == 1)
            continue;
        oc_cuda_axis *added = &loop->axes[loop->rank];
        added->steps = leading.length;
        for (int i = 0; i < OC_CUDA_OPERANDS; i++) {
            int64_t stride = views[i] ? views[i]->axes[axis].stride : 0;
            added->strides[i] = leading.stride < 0 ? -stride : stride;
            loop->origins[i] += leading.stride < 0 ? (leading.length - 1) * stride : 0;
        }
        int place = loop->rank;
        while (place > 0 && pace(&loop->axes[place - 1], leader) > pace(added, leader))
            place--;
        move_axis_down(loop, loop->rank++, place);
    }
    if (loop->rank == 0)
        loop->axes[loop->rank++].steps = 1;
}

static bool continues(const oc_cuda_axis *inner, const oc_cuda_axis *outer)
{
    for (int i = 0; i < OC_CUDA_OPERANDS; i++) {
        int64_t span;
        if (__builtin_mul_overflow(inner->strides[i], inner->steps, &span) ||
            span != outer->strides[i])
            return false;
    }
    return true;
}

static void merge_axes(oc_cuda_loop *loop)
{
    int last = 0;
    for (int axis = 1; axis < loop->rank; axis++) {
        if (continues(&loop->axes[last], &loop->axes[axis]))
            loop->axes[last].steps *= loop->axes[axis].steps;
        else
            loop->axes[++last] = loop->axes[axis];
    }
    loop->rank = last + 1;
    loop->row_length = loop->axes[0].steps;
}

/* The multiplier is Granlund and Montgomery's. Below 2^31 its sum with n cannot overflow. */
static void count_steps(oc_cuda_loop *loop, bool always_wide)
{
    loop->steps = 1;
    for (int axis = 0; axis < loop->rank; axis++)
        loop->steps *= loop->axes[axis].steps;
    loop->wide = always_wide || loop->steps > INT32_MAX;
    for (oc_cuda_axis *it = loop->axes; !loop->wide && it < loop->axes + loop->rank; it++) {
        uint64_t divisor = (uint64_t)it->steps;
        it->shift = divisor == 1 ? 0 : 64 - (uint32_t)__builtin_clzll(divisor - 1);
        it->multiplier = (uint32_t)((((UINT64_C(1) << it->shift) - divisor) << 32) / divisor + 1);
    }
}

/* A bit for each input that is contiguous along `axis`, and jumps along the rows. */
static uint8_t transposed_inputs(const oc_cuda_loop *loop, const oc_view *const views[], int axis,
                                 int width)
{
    uint8_t found = 0;
    if (loop->row_length < SHORTEST_TILED_AXIS || loop->axes[axis].steps < SHORTEST_TILED_AXIS)
        return 0;
    for (int i = 1; i < OC_CUDA_OPERANDS; i++)
        if (loop->data[i] && views[i]->dtype->width == width &&
            llabs(loop->axes[axis].strides[i]) == width && llabs(loop->axes[0].strides[i]) > width)
            found |= (uint8_t)(1 << i);
    return found;
}

static bool needs_skew(const oc_cuda_loop *loop, int width)
{
    uint64_t starts = (uintptr_t)loop->data[0] + (uint64_t)loop->origins[0];
    for (int axis = 1; axis < loop->rank; axis++)
        starts |= (uint64_t)loop->axes[axis].strides[0];
    return starts % OC_CUDA_PACK_BYTES != 0 && loop->axes[0].strides[0] == width &&
           loop->row_length * width >= SHORTEST_SKEWED_ROW;
}

void oc_cuda_plan_map(oc_cuda_loop *loop, oc_cuda_operands operands, bool always_wide)
{
    int width = operands.views[0]->dtype->width;
    if (!operands.shifted && operands.views[1] && operands.views[1]->dtype->width > width)
        width = operands.views[1]->dtype->width;
    int lanes = OC_CUDA_PACK_BYTES / width;
    read_axes(loop, operands.views, operands.leader);
    merge_axes(loop);
    for (int axis = 1; axis < loop->rank && !loop->transposed && !operands.shifted; axis++) {
        loop->transposed = transposed_inputs(loop, operands.views, axis, width);
        if (loop->transposed)
            move_axis_down(loop, axis, 1);
    }
    if (loop->transposed) {
        loop->column_length = loop->axes[1].steps;
        loop->axes[0].steps = divide_up(loop->row_length, OC_CUDA_TILE_PACKS * lanes);
        loop->axes[1].steps = divide_up(loop->column_length, OC_CUDA_TILE_ROWS);
    } else {
        loop->skewed = !operands.shifted && operands.views[0]->dtype->width == width &&
                       needs_skew(loop, width);
        loop->axes[0].steps = divide_up(loop->row_length + (loop->skewed ? lanes - 1 : 0), lanes);
    }
    count_steps(loop, always_wide);
}

bool oc_cuda_take_bands(oc_cuda_loop *loop, oc_cuda_loop *bands, int lanes)
{
    int64_t width = (int64_t)BAND_PACKS * lanes, count = loop->row_length / width;
    if (count < 2 || loop->steps < FEWEST_BANDED_PACKS || loop->rank == OC_MAX_RANK)
        return false;
    *bands = *loop;
    bands->row_length = width;
    bands->axes[0].steps = BAND_PACKS;
    oc_cuda_axis *across = &bands->axes[bands->rank++];
    across->steps = count;
    for (int i = 0; i < OC_CUDA_OPERANDS; i++) {
        across->strides[i] = width * loop->axes[0].strides[i];
        loop->origins[i] += count * across->strides[i];
    }
    count_steps(bands, loop->wide);
    loop->row_length -= count * width;
    loop->axes[0].steps -= count * BAND_PACKS;
    if (loop->row_length > 0)
        count_steps(loop, loop->wide);
    else
        loop->steps = 0;
    return true;
}

static int64_t power_of_two_within(int64_t count)
{
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)count));
}

/* Unless the totals alone need more, all blocks are resident at once, so no late wave runs alone.
 */
static void share_out(oc_cuda_sum *sum, int lanes, int64_t resident_threads)
{
    int64_t fewest = sum->along_rows && sum->summed_steps >= SECTOR_PACKS ? SECTOR_PACKS : 1;
    int64_t threads = resident_threads / sum->kept_steps;
    if (threads > sum->summed_steps / FEWEST_STEPS_PER_THREAD)
        threads = sum->summed_steps / FEWEST_STEPS_PER_THREAD;
    if (threads < fewest)
        threads = fewest;
    if (sum->along_rows)
        threads = threads < OC_CUDA_BLOCK_THREADS ? power_of_two_within(threads)
                                                  : threads - threads % OC_CUDA_BLOCK_THREADS;
    sum->threads_per_total = threads;
    sum->threads_per_part = !sum->along_rows                  ? 1
                            : threads < OC_CUDA_BLOCK_THREADS ? (int)threads
                                                              : OC_CUDA_BLOCK_THREADS;
    sum->parts = threads / sum->threads_per_part;
    sum->totals = sum->kept_steps * (sum->along_rows ? 1 : lanes);
    int most = OC_CUDA_BLOCK_THREADS / (sum->totals < SECTOR_TOTALS ? 1 : SECTOR_TOTALS);
    sum->finishers = sum->parts < most ? (int)power_of_two_within(sum->parts) : most;
}

void oc_cuda_plan_sum(oc_cuda_loop *loop, oc_cuda_sum *sum, oc_cuda_operands operands, int totals,
                      int multiprocessors, bool always_wide)
{
    int lanes = OC_CUDA_PACK_BYTES / operands.views[0]->dtype->width;
    read_axes(loop, operands.views, operands.leader);
    merge_axes(loop);
    loop->axes[0].steps = divide_up(loop->row_length, lanes);

    *sum = (oc_cuda_sum){
        .along_rows = loop->axes[0].strides[totals] == 0, .kept_steps = 1, .summed_steps = 1};
    for (int axis = 0; axis < loop->rank; axis++) {
        bool summed = loop->axes[axis].strides[totals] == 0;
        *(summed ? &sum->summed_steps : &sum->kept_steps) *= loop->axes[axis].steps;
        if (summed == sum->along_rows)
            move_axis_down(loop, axis, sum->split++);
    }
    count_steps(loop, always_wide);
    share_out(sum, lanes,
              (int64_t)multiprocessors * OC_CUDA_RESIDENT_SUM_BLOCKS * OC_CUDA_BLOCK_THREADS);
}
