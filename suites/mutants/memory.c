/* Faults that write where they must not, read too late, or remember an earlier call. */
#include "core/overlap.h"
#include "suites/mutants/mutation.h"

static oc_port_result write_past_the_end(mutation *m)
{
    oc_port_result result = correct(m);
    const DLTensor *out = m->results[0];
    if (result == OC_PORT_OK && count_of(out) % 8 != 0)
        memset(address_of(out, count_of(out) - 1) + out->dtype.bits / 8, 0, out->dtype.bits / 8);
    return result;
}

static oc_port_result write_before_the_start(mutation *m)
{
    oc_port_result result = correct(m);
    if (result == OC_PORT_OK && count_of(m->results[0]) > 0)
        address_of(m->results[0], 0)[-1] = 0;
    return result;
}

static oc_port_result clear_row_padding(mutation *m)
{
    const DLTensor *x = m->x;
    if (x->ndim == 2 && x->strides[0] > x->shape[1] && count_of(x) > 0)
        memset(address_of(x, x->shape[1] - 1) + m->dtype->width, 0, (size_t)m->dtype->width);
    return correct(m);
}

static oc_port_result also_write_x(mutation *m)
{
    oc_port_result result = correct(m);
    for (int64_t i = 0; result == OC_PORT_OK && i < smaller(count_of(m->x), 64); i++)
        store(m->x, i, load(m->results[0], i));
    return result;
}

static oc_port_result keep_only_sign_in_y(mutation *m)
{
    oc_port_result result = correct(m);
    if (result == OC_PORT_OK && m->in[Y] && count_of(m->in[Y]) > 0)
        store(m->in[Y], 0, load(m->in[Y], 0) & oc_sign_bit(m->dtype));
    return result;
}

static oc_port_result write_bad_slice(mutation *m)
{
    int axis = axis_of(m);
    oc_port_result result = correct(m);
    if (result != OC_PORT_OK && axis >= 0 && count_of(m->in[INDEX]) > 0 && count_of(m->x) > 0) {
        int64_t at = load_integer(m->in[INDEX], 0) % 1000;
        address_of(m->results[0], 0)[at * m->results[0]->strides[axis] * m->dtype->width] = 1;
    }
    return result;
}

static oc_port_result write_then_refuse(mutation *m)
{
    oc_port_result result = correct(m);
    if (m->call.function_status == OC_ERROR_ARGUMENT && m->results[0] &&
        count_of(m->results[0]) > 0)
        store(m->results[0], 0, ~load(m->results[0], 0) & 1);
    return result;
}

static oc_port_result fill_until_bad_index(mutation *m)
{
    oc_port_result result = correct(m);
    if (result == OC_PORT_REFUSED && axis_of(m) >= 0 && count_of(m->in[INDEX]) > 1) {
        m->in[INDEX]->shape[0] = 1;
        correct(m);
    }
    return result;
}

static oc_port_result work_on_a_copy(mutation *m)
{
    detach(m, m->x);
    return correct(m);
}

/* Overlap */

static oc_overlap overlap_of(const mutation *m, const DLTensor *a, const DLTensor *b)
{
    oc_view first, second;
    if (oc_check_input(m->context, "a", a, &first) != OC_OK ||
        oc_check_input(m->context, "b", b, &second) != OC_OK)
        return OC_DISJOINT;
    return a == b ? oc_overlap_within(&first) : oc_overlap_between(&first, &second);
}

/* Calls again for each element in turn, where the operand overlaps the result. */
static oc_port_result read_as_it_writes(mutation *m)
{
    DLTensor *x = m->x, *y = m->in[Y];
    if (!y || y->ndim != x->ndim || count_of(y) != count_of(x) || !overlap_of(m, x, y) ||
        (m->n && (address_of(x, 0) - address_of(y, 0)) / m->dtype->width < m->n))
        return correct(m);
    for (int64_t i = 0; i < count_of(x); i++) {
        DLTensor one = {address_of(x, i), x->device, 0, x->dtype, NULL, NULL, 0}, sign = one;
        sign.data = address_of(y, i);
        oc_copysign_inplace(m->context, &one, oc_tensor(&sign));
    }
    return OC_PORT_OK;
}

static void spoil_before_reading(mutation *m, int position, DLTensor *result)
{
    if (position == m->n && m->operand && overlap_of(m, m->operand, result))
        for (int64_t i = 0; i < count_of(result); i++)
            store(result, i, 0);
}

static oc_port_result clear_result_first(mutation *m)
{
    m->on_result = spoil_before_reading;
    return correct(m);
}

static bool shares_a_buffer_with_y(const mutation *m)
{
    return m->in[Y] && m->in[Y]->data == m->x->data && !overlap_of(m, m->x, m->in[Y]);
}

static bool overlaps_itself(const mutation *m)
{
    for (int axis = 0; m->n && axis < m->x->ndim; axis++)
        if (m->x->strides[axis] == 0)
            return false;
    return overlap_of(m, m->x, m->x);
}

static bool is_not_a_tensor(const mutation *m)
{
    return !m->x;
}

static bool is_not_dense(const mutation *m)
{
    return !is_dense(m->x);
}

static bool has_index_of_rank_two(const mutation *m)
{
    return m->in[INDEX] && m->in[INDEX]->ndim == 2;
}

/* Earlier calls */

static oc_port_result cache_number_by_equality(mutation *m)
{
    static double cached = 1;
    oc_port_argument *a = &m->arguments[m->mutant->operand];
    if (a->kind == OC_PORT_FLOAT)
        a->real = cached = a->real == cached ? cached : a->real;
    return correct(m);
}

/* Reuses a small operand's elements if it is at the same address, with as many, as the last time.
 */
static oc_port_result cache_by_address(mutation *m)
{
    static uint64_t elements[64];
    static const char *address;
    static int64_t count;
    DLTensor *t = m->operand;
    if (!t || count_of(t) > 64)
        return correct(m);
    bool hit = address == address_of(t, 0) && count == count_of(t);
    address = address_of(t, 0);
    count = count_of(t);
    detach(m, t);
    for (int64_t i = 0; i < count; i++) {
        elements[i] = hit ? elements[i] : load(t, i);
        store(t, i, elements[i]);
    }
    return correct(m);
}

static oc_port_result cache_plan_by_shape(mutation *m)
{
    static int64_t shape[2], strides[2];
    DLTensor *x = m->x;
    if (x->ndim != 2)
        return correct(m);
    if (memcmp(shape, x->shape, sizeof shape) != 0)
        memcpy(strides, x->strides, sizeof strides);
    memcpy(shape, x->shape, sizeof shape);
    x->strides = strides;
    return correct(m);
}

static oc_port_result keep_the_error(mutation *m)
{
    static bool failed;
    oc_port_result result = failed ? refuse(m) : correct(m);
    failed = !failed && result != OC_PORT_OK;
    return result;
}

static oc_port_result accumulate_dvalue(mutation *m)
{
    static double total;
    oc_port_result result = correct(m);
    if (result == OC_PORT_OK && m->results[1]) {
        total += to_double(m->dtype, load(m->results[1], 0));
        store(m->results[1], 0, from_double(m->dtype, total));
    }
    return result;
}

#define UNTOUCHED "tensor.untouched"
#define OVERLAP "tensor.overlap"
#define STATELESS "tensor.stateless"
const mutant memory_mutants[] = {
    {"whole-vector-stored-at-the-end", UNTOUCHED, COPYSIGNS FILLS, FLOATS | INTEGERS,
     .run = write_past_the_end},
    {"gradient-stored-past-the-end", "tensor.size",
     EVERY_OPERATION "-copysign* -index_fill* " GRADIENTS, FLOATS, .run = write_past_the_end},
    {"byte-before-the-start", UNTOUCHED, COPYSIGNS FILLS, .run = write_before_the_start},
    {"row-padding-cleared", UNTOUCHED, COPYSIGN_IN_PLACE FILL_IN_PLACE, FLOATS,
     .run = clear_row_padding},
    {"x-used-as-scratch", UNTOUCHED, COPYSIGN FILL, FLOATS, .run = also_write_x},
    {"apply-changes-x", "apply.map", APPLY, FLOATS, .run = also_write_x},
    {"y-used-as-scratch", UNTOUCHED, COPYSIGNS, FLOATS, .run = keep_only_sign_in_y},
    {"bad-index-written", UNTOUCHED, FILLS BOTH(scatter), .run = write_bad_slice},
    {"index-of-rank-two-crashes", UNTOUCHED, FILLS PLAIN(index_select), .run = crash,
     .when = has_index_of_rank_two},
    {"null-x-accepted", "tensor.argument", FORWARD, .run = hide_refusal, .when = is_not_a_tensor},
    {"null-x-crashes", "tensor.argument", FORWARD, .run = crash, .when = is_not_a_tensor},
    {"written-before-the-checks", "tensor.atomic",
     IN_PLACE "-negative_ -abs_ " FILL APPLY GRADIENTS, .run = write_then_refuse},
    {"filled-up-to-the-bad-index", "tensor.atomic", FILL_IN_PLACE, FLOATS,
     .run = fill_until_bad_index},
    {"strided-x-copied-and-dropped", "tensor.write-through", IN_PLACE, FLOATS,
     .run = work_on_a_copy, .when = is_not_dense},
    {"y-read-while-x-is-written", OVERLAP, COPYSIGN_IN_PLACE, FLOATS | SIGNED,
     .run = read_as_it_writes},
    {"overlap-by-one-element-missed", OVERLAP, COPYSIGN_IN_PLACE, .run = read_as_it_writes,
     .n = 100},
    {"result-cleared-before-x-is-read", OVERLAP, OUT_OF_PLACE "-signbit ",
     .run = clear_result_first},
    {"dy-cleared-before-y-is-read", OVERLAP, COPYSIGN_GRAD, .run = clear_result_first, .operand = Y,
     .n = 1},
    {"dvalue-cleared-before-dout-is-read", OVERLAP, FILL_GRAD, .run = clear_result_first,
     .operand = DOUT, .n = 1},
    {"interleaved-views-refused", OVERLAP, COPYSIGN_IN_PLACE, .run = refuse,
     .when = shares_a_buffer_with_y},
    {"only-stride-zero-counts-as-overlap", OVERLAP, IN_PLACE, .run = hide_refusal,
     .when = overlaps_itself, .n = 1},
    {"y-cached-by-equality", STATELESS, COPYSIGNS COPYSIGN_GRAD, FLOATS,
     .run = cache_number_by_equality, .operand = Y},
    {"value-cached-by-equality", STATELESS, FILLS, FLOATS, .run = cache_number_by_equality,
     .operand = VALUE},
    {"y-cached-by-address", STATELESS, COPYSIGNS COPYSIGN_GRAD, FLOATS, .run = cache_by_address,
     .operand = Y},
    {"index-cached-by-address", STATELESS, FILLS FILL_GRAD INDEXING "-scatter_ ", FLOATS,
     .run = cache_by_address, .operand = INDEX},
    {"plan-cached-by-shape", STATELESS, COPYSIGNS FILLS, .run = cache_plan_by_shape},
    {"error-is-sticky", STATELESS, FILLS APPLIES, .run = keep_the_error},
    {"dvalue-accumulates", STATELESS, FILL_GRAD, FLOATS, .run = accumulate_dvalue},
    {0},
};
