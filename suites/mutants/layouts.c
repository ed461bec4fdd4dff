/* Faults that depend on where the elements lie. */
#include "suites/mutants/mutation.h"

#include <stdlib.h>

static oc_port_result assume_dense(mutation *m)
{
    if (m->operand)
        make_dense(m->operand);
    return correct(m);
}

static oc_port_result assume_dense_rows(mutation *m)
{
    if (m->operand && m->operand->ndim > 0)
        m->operand->strides[m->operand->ndim - 1] = 1;
    return correct(m);
}

static oc_port_result ignore_offset(mutation *m)
{
    if (m->operand)
        m->operand->byte_offset = 0;
    return correct(m);
}

static oc_port_result drop_stride_signs(mutation *m)
{
    for (int axis = 0; m->operand && axis < m->operand->ndim; axis++)
        m->operand->strides[axis] = llabs(m->operand->strides[axis]);
    return correct(m);
}

static oc_port_result take_stride_zero_for_one(mutation *m)
{
    for (int axis = 0; m->operand && axis < m->operand->ndim; axis++)
        m->operand->strides[axis] += m->operand->strides[axis] == 0;
    return correct(m);
}

static oc_port_result merge_outer_axes(mutation *m)
{
    if (m->operand && m->operand->ndim > 2)
        m->operand->strides[0] = m->operand->strides[1] * m->operand->shape[1];
    return correct(m);
}

static oc_port_result borrow_x_strides(mutation *m)
{
    if (m->operand && m->operand->ndim == m->x->ndim && count_of(m->operand) == count_of(m->x))
        m->operand->strides = m->x->strides;
    return correct(m);
}

static oc_port_result round_address_down(mutation *m)
{
    m->operand->byte_offset &= ~(uint64_t)(m->n - 1);
    return correct(m);
}

static void densify_result(mutation *m, int position, DLTensor *result)
{
    if (position == m->n)
        make_dense(result);
}

static oc_port_result write_densely(mutation *m)
{
    m->on_result = densify_result;
    return correct(m);
}

/* The operand is read at offsets that wrap at n bits. */
static oc_port_result wrap_offsets(mutation *m)
{
    DLTensor given = *m->operand;
    int width = given.dtype.bits / 8;
    int64_t count = count_of(&given), offsets[64];
    for (int64_t i = 0; i < count; i++)
        offsets[i] = (address_of(&given, i) - address_of(&given, 0)) / width;
    char *first = address_of(&given, 0);
    detach(m, m->operand);
    for (int64_t i = 0; i < count; i++)
        store(m->operand, i,
              oc_load_bits(first + offsets[i] % (INT64_C(1) << m->n) * width, width));
    return correct(m);
}

static oc_port_result wrap_row_stride(mutation *m)
{
    m->operand->strides[0] %= (INT64_C(1) << m->n) / (m->operand->shape[0] - 1);
    return correct(m);
}

static uint64_t skip_peeled_head(const site *s)
{
    uintptr_t start = (uintptr_t)address_of(s->call->results[0], 0);
    return (uintptr_t)(s->position * s->dtype->width) < -start % 32 ? s->before : s->right;
}

static uint64_t skip_partial_tiles(const site *s)
{
    int64_t columns = s->call->operand->shape[1];
    return s->position % columns >= columns / 32 * 32 ? s->before : s->right;
}

/* Conditions */

static bool reaches_far(const mutation *m)
{
    int64_t count = m->operand ? count_of(m->operand) : 0;
    return count > 1 && count <= 64 &&
           (address_of(m->operand, count - 1) - address_of(m->operand, 0)) /
                   (m->operand->dtype.bits / 8) >=
               INT64_C(1) << m->n;
}

static bool has_far_rows(const mutation *m)
{
    return m->operand->ndim == 2 &&
           (m->operand->shape[0] - 1) * m->operand->strides[0] >= INT64_C(1) << m->n;
}

static bool has_rank_n_or_more(const mutation *m)
{
    bool is_slice_index =
        oc_find_role(m->signature, OC_ROLE_SLICE_INDEX) >= 0 && m->operand == m->in[INDEX];
    return m->operand && (is_slice_index ? m->x : m->operand)->ndim >= m->n;
}

static bool has_n_elements_or_more(const mutation *m)
{
    return m->operand && count_of(m->operand) >= m->n;
}

static bool is_transposed(const mutation *m)
{
    const DLTensor *t = m->operand;
    return t && t->ndim == 2 && !is_dense(t) && t->strides[0] == 1 && t->strides[1] == t->shape[0];
}

static bool is_large_and_transposed(const mutation *m)
{
    return is_transposed(m) && has_n_elements_or_more(m);
}

static bool is_square_and_transposed(const mutation *m)
{
    return is_large_and_transposed(m) && m->operand->shape[0] == m->operand->shape[1];
}

static bool is_channels_last(const mutation *m)
{
    const DLTensor *t = m->operand;
    return t->ndim == 4 && t->strides[1] == 1 && t->strides[3] == t->shape[1];
}

static bool starts_where_x_does(const mutation *m)
{
    return m->operand && count_of(m->operand) > 0 && count_of(m->x) > 0 &&
           address_of(m->operand, 0) == address_of(m->x, 0);
}

static bool has_dense_rows(const mutation *m)
{
    return has_rank_n_or_more(m) && m->operand->strides[m->operand->ndim - 1] == 1;
}

static bool is_one_element_expanded(const mutation *m)
{
    return m->operand && count_of(m->operand) > 1 &&
           address_of(m->operand, count_of(m->operand) - 1) == address_of(m->operand, 0);
}

static bool has_odd_unit_axis(const mutation *m)
{
    const DLTensor *t = m->operand;
    return t && t->ndim > 1 && is_dense(t) && t->shape[t->ndim - 1] == 1 &&
           t->strides[t->ndim - 1] > 1;
}

/* As a kernel that tests for 16 bytes, and then uses wider vectors. */
static bool is_aligned_to_16_only(const mutation *m)
{
    return m->operand && is_dense(m->operand) && m->operand->byte_offset % 16 == 0;
}

static bool is_transposed_with_uniform_y(const mutation *m)
{
    return is_transposed(m) && (!m->in[Y] || m->in[Y]->ndim == 0);
}

static bool has_no_index(const mutation *m)
{
    return axis_of(m) >= 0 && count_of(m->in[INDEX]) == 0;
}

static bool fills_everything(const mutation *m)
{
    return axis_of(m) >= 0 && count_of(m->in[INDEX]) == m->x->shape[axis_of(m)];
}

static bool fills_with_zero(const mutation *m)
{
    return !m->in[VALUE] && number_of(&m->arguments[VALUE]) == 0;
}

static bool is_permuted(const mutation *m)
{
    return m->operand->ndim > 1 && m->operand->strides[0] == 1 && !is_dense(m->operand);
}

#define LAYOUT "tensor.layout"
const mutant layout_mutants[] = {
    {"assumed-dense", LAYOUT, EVERY_OPERATION, FLOATS, .run = assume_dense,
     .operand = EACH_OPERAND},
    {"integer-x-assumed-dense", LAYOUT, FORWARD, SIGNED, .run = assume_dense},
    {"row-assumed-dense", LAYOUT, EVERY_OPERATION, .run = assume_dense_rows,
     .operand = EACH_OPERAND},
    {"dense-rows-taken-for-dense", LAYOUT, FORWARD, .run = assume_dense, .when = has_dense_rows,
     .n = 2},
    {"outer-axes-merged", LAYOUT, FORWARD COPYSIGN_GRAD, .run = merge_outer_axes,
     .when = has_dense_rows, .n = 3},
    {"strides-ignored-from-rank-5", LAYOUT, EVERY_OPERATION, .run = assume_dense,
     .when = has_rank_n_or_more, .operand = EACH_OPERAND, .n = 5},
    {"strides-ignored-from-rank-9", LAYOUT, FORWARD, .run = assume_dense,
     .when = has_rank_n_or_more, .n = 9},
    {"y-strides-ignored-by-threads", LAYOUT, COPYSIGNS, .run = assume_dense,
     .when = has_n_elements_or_more, .operand = Y, .n = 1 << 17},
    {"x-strides-ignored-by-threads", LAYOUT, FILLS, .run = assume_dense,
     .when = is_large_and_transposed, .n = 1 << 17},
    {"transposed-x-with-uniform-y", LAYOUT, COPYSIGN COPYSIGN_GRAD, FLOATS, .run = assume_dense,
     .when = is_transposed_with_uniform_y},
    {"expanded-dout", LAYOUT, GRADIENTS, .run = assume_dense, .when = is_one_element_expanded,
     .operand = DOUT},
    {"no-index-copies-memory", LAYOUT, FILL, .run = assume_dense, .when = has_no_index},
    {"whole-index-sets-memory", LAYOUT, FILL_IN_PLACE, .run = assume_dense,
     .when = fills_everything},
    {"zero-value-sets-memory", LAYOUT, FILL_IN_PLACE, .run = assume_dense, .when = fills_with_zero},
    {"square-y-assumed-dense", LAYOUT, COPYSIGNS COPYSIGN_GRAD, .run = assume_dense,
     .when = is_square_and_transposed, .operand = Y, .n = 1024},
    {"channels-last-taken-for-dense", LAYOUT, FORWARD "-apply_ " COPYSIGN_GRAD, .run = assume_dense,
     .when = is_channels_last},
    {"same-address-taken-for-same-tensor", LAYOUT, COPYSIGN COPYSIGN_GRAD, .run = borrow_x_strides,
     .when = starts_where_x_does, .operand = Y},
    {"long-index-assumed-dense", LAYOUT, FILLS FILL_GRAD, .run = assume_dense,
     .when = has_n_elements_or_more, .operand = INDEX, .n = 1024},
    {"offset-ignored", LAYOUT, EVERY_OPERATION, .run = ignore_offset, .operand = EACH_OPERAND},
    {"x-offset-ignored-by-threads", LAYOUT, FORWARD, .run = ignore_offset,
     .when = has_n_elements_or_more, .n = 1 << 17},
    {"value-offset-ignored", LAYOUT, FILLS, .run = ignore_offset, .operand = VALUE},
    {"axis-offset-ignored", LAYOUT, FILLS, .run = ignore_offset, .operand = AXIS},
    {"negative-strides-made-positive", LAYOUT, EVERY_OPERATION, .run = drop_stride_signs,
     .operand = EACH_OPERAND},
    {"stride-zero-taken-for-one", LAYOUT, OUT_OF_PLACE, .run = take_stride_zero_for_one},
    {"y-read-with-x-strides", LAYOUT, COPYSIGNS COPYSIGN_GRAD, .run = borrow_x_strides,
     .operand = Y},
    {"aligned-load-at-16-bytes", LAYOUT, COPYSIGNS FILLS, .run = round_address_down,
     .when = is_aligned_to_16_only, .n = 32},
    {"aligned-load-of-y-at-32-bytes", LAYOUT, COPYSIGNS, FLOATS, .run = round_address_down,
     .when = is_aligned_to_16_only, .operand = Y, .n = 64},
    {"peeled-head-skipped", LAYOUT, FORWARD "-index_fill -apply ", .element = skip_peeled_head,
     .paths = THREADED},
    {"partial-tiles-skipped", LAYOUT, COPYSIGN FILL APPLY, .element = skip_partial_tiles,
     .when = is_large_and_transposed, .n = 1 << 14},
    {"result-written-densely", LAYOUT, OUT_OF_PLACE GRADIENTS, .run = write_densely},
    {"dy-written-densely", LAYOUT, COPYSIGN_GRAD GRAD(where) GRAD(scatter), .run = write_densely,
     .n = 1},
    {"unit-axis-stride-refused", LAYOUT, FORWARD, .run = refuse, .when = has_odd_unit_axis},
    {"permuted-x-asserts", LAYOUT, FILLS, .run = crash, .when = is_permuted},
    {"offsets-of-31-bits", LAYOUT, OUT_OF_PLACE, ONLY(INT8) | ONLY(FLOAT32), .run = wrap_offsets,
     .when = reaches_far, .n = 31},
    {"y-offsets-of-32-bits", LAYOUT, COPYSIGNS, .run = wrap_offsets, .when = reaches_far,
     .operand = Y, .n = 32},
    {"dout-offsets-of-32-bits", LAYOUT, FILL_GRAD, .run = wrap_offsets, .when = reaches_far,
     .operand = DOUT, .n = 32},
    {"row-offsets-of-31-bits", LAYOUT, IN_PLACE, .run = wrap_row_stride, .when = has_far_rows,
     .n = 31},
    {0},
};
