#include "harness/conditions/indices.h"

#include "harness/base/random.h"
#include "harness/conditions/vocabulary.h"

#include <stdlib.h>

enum {
    /* A long index is irregular only within such blocks, and its mean step is in eighths. Its low
     * bytes then repeat, so that it compresses. */
    BLOCK = 64
};

static void swap(int64_t *a, int64_t *b)
{
    int64_t first = *a;
    *a = *b;
    *b = first;
}

/* Ascending, from 0. Unless they are a run they have a gap, and leave the far end out if they can.
 */
static void choose_positions(index_plan *plan, int64_t positions[])
{
    int64_t count = plan->distinct,
            last = smaller(larger(count, plan->axis_length - 2), plan->axis_length - 1);
    last = plan->order == RUN || count == 1 ? count - 1 : last;
    for (int64_t i = 0; i < count; i++) {
        int64_t even = count > 1 ? i * last / (count - 1) : 0;
        if (count > 16 * BLOCK && i < count - 1)
            even = i * (8 * last / (count - 1)) / 8;
        bool is_free = i > 0 && i < count - 1 && count < BLOCK;
        positions[i] = even - (is_free ? random_below(&plan->seed, even - positions[i - 1]) : 0);
    }
}

static void reverse(int64_t positions[], int64_t count)
{
    for (int64_t i = 0; i < count / 2; i++)
        swap(&positions[i], &positions[count - 1 - i]);
}

static bool is_sorted(const int64_t positions[], int64_t count)
{
    bool rises = false, falls = false;
    for (int64_t i = 1; i < count; i++) {
        rises |= positions[i] > positions[i - 1];
        falls |= positions[i] < positions[i - 1];
    }
    return !rises || !falls;
}

static void shuffle(int64_t positions[], int64_t count, uint64_t seed)
{
    for (int64_t i = 0; i < count / 2; i += 2)
        swap(&positions[i], &positions[count - 1 - i]);
    uint64_t state = seed;
    for (int64_t i = 1; i < count; i++) {
        state = i % BLOCK == 1 ? seed : state;
        swap(&positions[i], &positions[i - random_below(&state, i % BLOCK + 1)]);
    }
    while (count > 2 && positions[0] != positions[count - 1] && is_sorted(positions, count))
        swap(&positions[random_below(&state, count)], &positions[random_below(&state, count)]);
}

static void add_more(const index_plan *plan, int64_t indices[], int64_t more)
{
    bool *is_taken = allocate((size_t)plan->axis_length, sizeof *is_taken);
    for (int64_t i = 0; i < plan->length; i++)
        is_taken[indices[i]] = plan->length == plan->distinct;
    for (int64_t i = 0, position = 0; i < more; i++) {
        do
            position = (position + plan->axis_length - 1) % plan->axis_length;
        while (is_taken[position]);
        indices[plan->length + i] = position;
    }
    free(is_taken);
}

int64_t *make_indices(index_plan plan, int64_t more)
{
    int64_t *indices = allocate((size_t)(plan.length + more), sizeof *indices);
    choose_positions(&plan, indices);
    for (int64_t i = plan.length - 1; i >= 0; i--)
        indices[i] = indices[i * plan.distinct / plan.length];
    for (int64_t i = 0; plan.is_mirrored && i < plan.length; i++)
        indices[i] = plan.axis_length - 1 - indices[i];
    if (plan.is_mirrored != (plan.order == DESCENDING))
        reverse(indices, plan.length);
    if (plan.order == SHUFFLED)
        shuffle(indices, plan.length, plan.seed);
    if (more > 0)
        add_more(&plan, indices, more);

    /* Of mixed signs, a position that is named again gets the other one. */
    uint8_t *next_sign = allocate((size_t)plan.axis_length, sizeof *next_sign);
    for (int64_t i = 0; i < plan.length + more; i++) {
        uint8_t *sign = &next_sign[indices[i]];
        bool is_negative = *sign ? *sign - 1 : i % 2 == plan.is_mirrored;
        *sign = (uint8_t)(1 + !is_negative);
        indices[i] -=
            plan.sign == NEGATIVE || (plan.sign == MIXED && is_negative) ? plan.axis_length : 0;
    }
    free(next_sign);
    return indices;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        a %= b;
        swap(&a, &b);
    }
    return a;
}

/* A cycle of indices is laid out so that each step of `stride` moves one along it. That needs no
 * more room than the cycle if the two lengths share no factor. Else it needs `spread` times as
 * much.
 */
uint64_t *make_index_pattern(index_plan plan, int64_t offset, int64_t stride, int64_t *period)
{
    int64_t size = larger(1, llabs(stride)), cycle = larger(plan.length + 1, 5), spread = 1;
    while (common_divisor(cycle, size) > 1)
        cycle++;
    if (plan.length == plan.distinct)
        cycle = smaller(cycle, plan.axis_length);
    for (int64_t shared; (shared = common_divisor(cycle, size / spread)) > 1;)
        spread *= shared;

    int64_t *indices = make_indices(plan, cycle - plan.length);
    *period = spread * cycle;
    uint64_t *pattern = allocate((size_t)*period, sizeof *pattern);
    for (int64_t line = 0; line < spread; line++) {
        for (int64_t k = 0; k < cycle; k++) {
            int64_t at = (offset + line + k * (stride < 0 ? -size : size)) % *period;
            pattern[at < 0 ? at + *period : at] = (uint64_t)indices[(k + line % 7) % cycle];
        }
    }
    free(indices);
    return pattern;
}
