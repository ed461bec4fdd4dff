#include "harness/conditions/indices.h"

#include "harness/base/random.h"
#include "harness/conditions/vocabulary.h"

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
    for (int64_t position = 0, chosen = 0; chosen < count; position++) {
        bool is_end = position == 0 || position == last;
        if (is_end || random_below(&plan->seed, last - position) < count - 1 - chosen)
            positions[chosen++] = position;
    }
}

static void reverse(int64_t positions[], int64_t count)
{
    for (int64_t i = 0; i < count / 2; i++)
        swap(&positions[i], &positions[count - 1 - i]);
}

static void shuffle(int64_t positions[], int64_t count, uint64_t *state)
{
    for (int64_t i = 1; i < count; i++)
        swap(&positions[i], &positions[random_below(state, i + 1)]);
    if (count > 2 && (positions[0] < positions[1]) == (positions[1] < positions[2]))
        swap(&positions[0], &positions[1]);
}

int64_t *make_indices(index_plan plan, int64_t *count)
{
    int64_t distinct = plan.distinct,
            repeats = plan.order == REPEATED && distinct ? 2 + smaller(distinct / 2, 40) : 0;
    int64_t *indices = allocate((size_t)(distinct + repeats), sizeof *indices);
    *count = distinct + repeats;
    choose_positions(&plan, indices);
    for (int64_t i = 0; plan.is_mirrored && i < distinct; i++)
        indices[i] = plan.axis_length - 1 - indices[i];
    if (plan.is_mirrored != (plan.order == DESCENDING))
        reverse(indices, distinct);
    for (int64_t i = distinct; i < *count; i++)
        indices[i] = indices[random_below(&plan.seed, distinct)];
    if (plan.order == SHUFFLED || plan.order == REPEATED)
        shuffle(indices, *count, &plan.seed);
    for (int64_t i = 0; i < *count; i++)
        if (plan.sign == NEGATIVE || (plan.sign == MIXED && i % 2 == plan.is_mirrored))
            indices[i] -= plan.axis_length;
    return indices;
}
