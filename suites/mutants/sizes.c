/* Faults that depend on how many elements there are. */
#include "suites/mutants/mutation.h"

static uint64_t skip_tail(const site *s)
{
    return s->count > s->n && s->position >= s->count / s->n * s->n ? s->before : s->right;
}

static uint64_t skip_tail_of_one(const site *s)
{
    return s->count % s->n == 1 ? skip_tail(s) : s->right;
}

static uint64_t skip_longest_tail(const site *s)
{
    return s->count % s->n == s->n - 1 ? skip_tail(s) : s->right;
}

/* As a loop that tests i + n < count, and then does count % n more. */
static uint64_t skip_last_whole_block(const site *s)
{
    return s->count % s->n == 0 && s->position >= s->count - s->n ? s->before : s->right;
}

static uint64_t skip_half_vector(const site *s)
{
    return s->count > 16 && s->count < 32 && s->position >= 16 ? s->before : s->right;
}

static uint64_t drop_remainder_of_split(const site *s)
{
    return s->count >= s->n && s->position >= s->count / 4 * 4 ? s->before : s->right;
}

static uint64_t skip_seam_of_split(const site *s)
{
    bool at_seam = s->position >= s->count / 2 / 64 * 64 && s->position < s->count / 2 + 64;
    return s->count >= s->n && at_seam ? s->before : s->right;
}

/* As a grid that is capped, with no loop over the rest. */
static uint64_t stop_at_n(const site *s)
{
    return s->position >= s->n ? s->before : s->right;
}

static uint64_t stop_at_row_n(const site *s)
{
    const DLTensor *result = s->call->results[0];
    return result->ndim > 1 && s->position / (s->count / result->shape[0]) >= s->n ? s->before
                                                                                   : s->right;
}

static void widen_rank_zero(mutation *m, int position, DLTensor *result)
{
    if (result->ndim == 0)
        m->original->output(m->original, position, result->dtype, 1, &(int64_t){1});
}

static oc_port_result return_rank_one(mutation *m)
{
    m->on_result = widen_rank_zero;
    return correct(m);
}

static oc_port_result return_x_shape(mutation *m)
{
    m->call.output(&m->call, 0, m->x->dtype, m->x->ndim, m->x->shape);
    return OC_PORT_OK;
}

static void hide_from_backend(mutation *m, int position, DLTensor *result)
{
    if (position == m->n)
        detach(m, result);
}

static oc_port_result leave_result_unwritten(mutation *m)
{
    m->on_result = hide_from_backend;
    return correct(m);
}

/* Conditions */

static bool is_past_n(const mutation *m)
{
    return count_of(m->x) > m->n;
}

static bool is_empty(const mutation *m)
{
    return m->operand && count_of(m->operand) == 0;
}

static bool has_empty_last_axis(const mutation *m)
{
    return m->x->ndim > 1 && m->x->shape[m->x->ndim - 1] == 0;
}

static bool has_rank_zero(const mutation *m)
{
    return m->x->ndim == 0;
}

#define MAPS "* -index_* -gather* -scatter* -*_ "
#define SIZE "tensor.size"
const mutant size_mutants[] = {
    {"tail-of-4-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_tail, .n = 4},
    {"tail-of-32-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_tail, .n = 32},
    {"integer-tail-of-64-skipped", SIZE, FORWARD, SIGNED, .element = skip_tail, .n = 64},
    {"tail-of-one-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_tail_of_one, .n = 16},
    {"longest-tail-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_longest_tail, .n = 16},
    {"last-whole-vector-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_last_whole_block,
     .n = 64},
    {"last-whole-block-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_last_whole_block,
     .n = 2048},
    {"half-vector-skipped", SIZE, EVERY_OPERATION, FLOATS, .element = skip_half_vector},
    {"split-drops-remainder", SIZE, EVERY_OPERATION, FLOATS, .element = drop_remainder_of_split,
     .when = is_past_n, .n = 1 << 15},
    {"split-leaves-seam", SIZE, EVERY_OPERATION, .element = skip_seam_of_split, .when = is_past_n,
     .n = 1 << 19},
    {"counter-of-16-bits", SIZE, EVERY_OPERATION, FLOATS, .element = stop_at_n, .when = is_past_n,
     .n = 1 << 16},
    {"grid-of-65535-rows", SIZE, EVERY_OPERATION, .element = stop_at_row_n, .when = is_past_n,
     .n = 65535},
    {"grid-capped-at-2^20", SIZE, FORWARD, ONLY(INT8) | ONLY(BFLOAT16), .element = stop_at_n,
     .when = is_past_n, .n = 1 << 20},
    {"position-held-in-float32", SIZE, COPYSIGN FILL_IN_PLACE APPLY, .element = stop_at_n,
     .when = is_past_n, .n = 1 << 24},
    {"rank-zero-returned-as-rank-one", "tensor.zero-d", MAPS, FLOATS, .run = return_rank_one},
    {"rank-zero-skipped", "tensor.zero-d", MAPS COPYSIGN_IN_PLACE APPLY_IN_PLACE, FLOATS,
     .element = stale, .when = has_rank_zero},
    {"empty-x-refused", "tensor.empty", EVERY_OPERATION, FLOATS, .run = refuse, .when = is_empty},
    {"empty-rows-divide-by-zero", "tensor.empty", EVERY_OPERATION, .run = crash,
     .when = has_empty_last_axis},
    {"empty-y-returns-x", "tensor.empty", COPYSIGN, FLOATS, .run = return_x_shape, .when = is_empty,
     .operand = Y},
    {"empty-sum-unwritten", "tensor.empty", COPYSIGN_GRAD, FLOATS, .run = leave_result_unwritten,
     .when = is_empty, .operand = DOUT},
    {"empty-dvalue-unwritten", "tensor.empty", FILL_GRAD, FLOATS, .run = leave_result_unwritten,
     .when = is_empty, .n = 1},
    {"dy-unwritten", "copysign.grad", COPYSIGN_GRAD, FLOATS, .run = leave_result_unwritten, .n = 1},
    {"in-place-form-does-nothing", "tensor.in-place",
     COPYSIGN_IN_PLACE FILL_IN_PLACE APPLY_IN_PLACE, FLOATS | SIGNED,
     .run = leave_result_unwritten},
    {0},
};
