/* Faults in reading an axis or an index. */
#include "suites/mutants/mutation.h"

static uint64_t forget_to_copy(const site *s)
{
    return s->filled ? s->right : s->before;
}

/* The axis */

static oc_port_result use_first_axis(mutation *m)
{
    m->arguments[AXIS].integer = 0;
    return correct(m);
}

static oc_port_result take_negative_axis_for_last(mutation *m)
{
    if (axis_of(m) >= 0 && m->arguments[AXIS].integer < 0)
        m->arguments[AXIS].integer = -1;
    return correct(m);
}

static oc_port_result wrap_axis(mutation *m)
{
    m->arguments[AXIS].integer %= larger(1, m->in[X]->ndim);
    return correct(m);
}

static oc_port_result narrow_axis(mutation *m)
{
    m->arguments[AXIS].integer = (int32_t)m->arguments[AXIS].integer;
    return correct(m);
}

/* The index */

typedef int64_t index_edit(const mutation *m, int64_t i, int64_t at, int64_t length);

static oc_port_result with_edited_index(mutation *m, index_edit *edit)
{
    DLTensor *index = m->in[INDEX];
    if (axis_of(m) < 0 || count_of(m->in[X]) == 0)
        return correct(m);
    int64_t length = m->in[X]->shape[axis_of(m)];
    detach(m, index);
    for (int64_t i = 0; i < count_of(index); i++)
        store(index, i, (uint64_t)edit(m, i, load_integer(index, i), length));
    return correct(m);
}

#define INDEX_FAULT(name, expression)                                                              \
    static int64_t name##_one(const mutation *m, int64_t i, int64_t at, int64_t length)            \
    {                                                                                              \
        (void)m, (void)i, (void)at, (void)length;                                                  \
        return expression;                                                                         \
    }                                                                                              \
    static oc_port_result name(mutation *m)                                                        \
    {                                                                                              \
        return with_edited_index(m, name##_one);                                                   \
    }

static int64_t first_index(const mutation *m)
{
    return load_integer(m->in[INDEX], 0);
}

INDEX_FAULT(clamp_negatives, at < 0 && at >= -length && i >= m->n ? 0 : at)
INDEX_FAULT(wrap_one_short, at < 0 && -length < at ? at - 1 : at)
INDEX_FAULT(drop_sign, at<0 && at> - length ? -at : at)
INDEX_FAULT(refuse_negatives, at < 0 ? length : at)
INDEX_FAULT(exclude_minus_n, at == -length ? length : at)
INDEX_FAULT(clamp_to_the_end, at >= length ? length - 1 : at)
INDEX_FAULT(admit_n, at == length ? 0 : at)
INDEX_FAULT(wrap_twice, at < -length ? at % length : at)
INDEX_FAULT(narrow_to_32_bits, (int32_t)at)
INDEX_FAULT(narrow_to_n_bits, at >= 0 && at < length ? at % (INT64_C(1) << m->n) : at)
INDEX_FAULT(check_only_first_n, i >= m->n ? at % length : at)
INDEX_FAULT(use_only_first_n, i >= m->n && at < length ? first_index(m) : at)
INDEX_FAULT(assume_a_run, first_index(m) + i)
INDEX_FAULT(assume_all, i)
INDEX_FAULT(wrap_row_offset, m->x->strides[0] > 1 ? at % (INT32_MAX / m->x->strides[0]) : at)

static oc_port_result use_first_row(mutation *m)
{
    if (axis_of(m) > 0)
        m->in[INDEX]->strides[0] = 0;
    return correct(m);
}

static oc_port_result toggle_by_repeats(mutation *m)
{
    DLTensor *index = m->in[INDEX];
    if (axis_of(m) >= 0 && count_of(index) > 2 && first_index(m) == load_integer(index, 1)) {
        detach(m, index);
        for (int64_t i = count_of(index) - 1; i >= 0; i--)
            if (load_integer(index, i) == first_index(m))
                store(index, i, load(index, count_of(index) - 1));
    }
    return correct(m);
}

static oc_port_result flatten_index(mutation *m)
{
    DLTensor *index = m->in[INDEX];
    if (index && index->ndim == m->n) {
        index->shape[0] = count_of(index);
        index->ndim = 1;
        make_dense(index);
    }
    return correct(m);
}

static oc_port_result cast_index(mutation *m)
{
    if (m->in[INDEX])
        cast(m, m->in[INDEX], &oc_dtypes[OC_INT64]);
    return correct(m);
}

static oc_port_result read_int32_as_int64(mutation *m)
{
    if (m->in[INDEX] && m->in[INDEX]->dtype.bits == 32 && m->in[INDEX]->dtype.code == kDLInt)
        m->in[INDEX]->dtype.bits = 64;
    return correct(m);
}

/* Conditions */

static int64_t index_count(const mutation *m)
{
    return axis_of(m) < 0 ? -1 : count_of(m->in[INDEX]);
}

static bool has_no_index(const mutation *m)
{
    return index_count(m) == 0;
}

static bool has_as_many_as_the_axis(const mutation *m)
{
    return index_count(m) > 3 && index_count(m) == m->in[X]->shape[axis_of(m)];
}

static bool has_more_than_the_axis(const mutation *m)
{
    return index_count(m) > 0 && index_count(m) > m->in[X]->shape[axis_of(m)];
}

static bool ends_like_a_run(const mutation *m)
{
    return index_count(m) > 0 &&
           load_integer(m->in[INDEX], index_count(m) - 1) == first_index(m) + index_count(m) - 1;
}

static bool is_dense_on_last_axis(const mutation *m)
{
    return axis_of(m) == m->in[X]->ndim - 1 && index_count(m) > m->n &&
           index_count(m) * 4 > 3 * m->in[X]->shape[axis_of(m)];
}

static bool has_rank_n_or_more(const mutation *m)
{
    return m->in[X]->ndim >= m->n;
}

static bool is_matrix(const mutation *m)
{
    return m->in[X]->ndim == 2;
}

static bool is_past_2_to_n(const mutation *m)
{
    return count_of(m->x) > INT64_C(1) << m->n;
}

static bool has_empty_x(const mutation *m)
{
    return count_of(m->in[X]) == 0;
}

static bool has_tensor_axis(const mutation *m)
{
    return m->in[AXIS];
}

#define SELECT "index_fill.select"
#define BOUNDS "index_fill.bounds"
#define FORMS "index_fill.forms"
#define EDGE "index_fill.edge"
const mutant index_mutants[] = {
    {"no-index-copies-nothing", SELECT, FILL, ANY_DTYPE, forget_to_copy, .when = has_no_index},
    {"no-index-refused", SELECT, FILLS, .run = refuse, .when = has_no_index},
    {"long-index-refused", SELECT, FILLS, .run = refuse, .when = has_more_than_the_axis},
    {"ends-taken-for-a-run", SELECT, FILLS, .run = assume_a_run, .when = ends_like_a_run},
    {"count-taken-for-everything", SELECT, FILLS, .run = assume_all,
     .when = has_as_many_as_the_axis},
    {"repeats-toggle-the-mask", SELECT, FILLS, .run = toggle_by_repeats},
    {"only-256-indices-used", SELECT, FILLS, .run = use_only_first_n, .n = 256},
    {"only-65536-indices-used", SELECT, FILLS, .run = use_only_first_n, .n = 65536},
    {"dense-mask-of-64-indices", SELECT, FILLS, .run = use_only_first_n,
     .when = is_dense_on_last_axis, .n = 64},
    {"index-held-in-16-bits", SELECT, FILLS, .run = narrow_to_n_bits, .n = 16},
    {"index-of-matrix-held-in-16-bits", "tensor.size", FILLS FILL_GRAD, .run = narrow_to_n_bits,
     .when = is_matrix, .n = 16},
    {"dense-mask-blended-by-arithmetic", SELECT, FILLS, FLOATS, blend_by_arithmetic,
     .when = is_dense_on_last_axis, .n = 64},
    {"in-place-form-ignores-the-axis", "index_fill.axis", FILL_IN_PLACE, FLOATS | INTEGERS,
     .run = use_first_axis},
    {"axis-ignored-from-rank-5", "index_fill.axis", FILLS FILL_GRAD, .run = use_first_axis,
     .when = has_rank_n_or_more, .n = 5},
    {"negative-axis-taken-for-last", "index_fill.axis", FILLS FILL_GRAD,
     .run = take_negative_axis_for_last},
    {"axis-wraps", "index_fill.axis", FILLS, FLOATS, .run = wrap_axis},
    {"axis-narrowed-to-int32", "index_fill.axis", FILLS, .run = narrow_axis},
    {"negative-index-clamped", "index_fill.negative", FILLS, FLOATS | INTEGERS,
     .run = clamp_negatives},
    {"negatives-wrapped-in-first-block", "index_fill.negative", FILLS, .run = clamp_negatives,
     .n = 1024},
    {"negative-index-one-short", "index_fill.negative", FILLS, .run = wrap_one_short},
    {"minus-n-refused", "index_fill.wraps", FILLS, FLOATS, .run = exclude_minus_n},
    {"index-clamped", BOUNDS, FILLS, FLOATS, .run = clamp_to_the_end},
    {"index-n-admitted", BOUNDS, FILL, .run = admit_n},
    {"index-wrapped-twice", BOUNDS, FILL_IN_PLACE, .run = wrap_twice},
    {"index-narrowed-to-int32", "index.wide", FILLS FILL_GRAD INDEXING, FLOATS,
     .run = narrow_to_32_bits},
    {"only-2048-indices-checked", BOUNDS, FILLS, .run = check_only_first_n, .n = 2048},
    {"int32-index-read-as-int64", FORMS, FILLS FILL_GRAD, .run = read_int32_as_int64},
    {"index-of-rank-two-flattened", FORMS, FILL, .run = flatten_index, .n = 2},
    {"float-index-cast", FORMS, FILL_IN_PLACE, .run = cast_index},
    {"tensor-axis-refused", FORMS, FILL, .run = refuse, .when = has_tensor_axis},
    {"empty-x-not-checked", EDGE, FILLS, .run = hide_refusal, .when = has_empty_x},
    {"unused-value-not-checked", EDGE, FILL, .run = hide_refusal, .when = has_no_index},
    {"index-of-rank-zero-accepted", EDGE, FILL_IN_PLACE, .run = flatten_index},

    {"selected-ends-taken-for-a-run", "index_select.select", PLAIN(index_select),
     .run = assume_a_run, .when = ends_like_a_run},
    {"selected-count-taken-for-all", "index_select.select", PLAIN(index_select), .run = assume_all,
     .when = has_as_many_as_the_axis},
    {"long-selection-refused", "index_select.select", PLAIN(index_select), FLOATS, .run = refuse,
     .when = has_more_than_the_axis},
    {"row-0-gathers-for-all", "gather.select", PLAIN(gather), FLOATS | INTEGERS,
     .run = use_first_row},
    {"row-0-scatters-for-all", "scatter.select", BOTH(scatter), FLOATS | INTEGERS,
     .run = use_first_row},
    {"position-held-in-31-bits", "tensor.size", GATHERS, .run = narrow_to_n_bits,
     .when = is_past_2_to_n, .n = 31},
    {"row-offset-held-in-31-bits", "tensor.size", GATHERS, .run = wrap_row_offset,
     .when = is_past_2_to_n, .n = 31},
    {"position-held-in-24-bits", "tensor.size", INDEXED, .run = narrow_to_n_bits,
     .when = is_past_2_to_n, .n = 24},
    {"negative-axis-means-last", "index.axis", INDEXING, FLOATS,
     .run = take_negative_axis_for_last},
    {"axis-taken-modulo-rank", "index.axis", INDEXED, .run = wrap_axis},
    {"int32-index-taken-for-int64", "index.width", INDEXING, .run = read_int32_as_int64},
    {"empty-index-refused", "index.width", INDEXING, FLOATS, .run = refuse, .when = has_no_index},
    {"negative-index-means-zero", "index.from-end", INDEXING, FLOATS, .run = clamp_negatives},
    {"index-loses-its-sign", "index.from-end", INDEXING, .run = drop_sign},
    {"negative-index-refused", "index.negative", INDEXING, FLOATS, .run = refuse_negatives},
    {"high-index-clamped", "index.bounds", INDEXED, .run = clamp_to_the_end},
    {"index-cast-to-int64", "index.forms", INDEXED, .run = cast_index},
    {0},
};
