#include "harness/conditions/observe.h"

#include "harness/cases/view_row.h"
#include <math.h>
#include <stdlib.h>

enum {
    MOST_SCANNED = 1024,    /* Of a longer view, the start of its buffer's pattern is scanned. */
    MOST_INDICES = 1 << 17, /* Of a longer index, only the start counts. */
};

typedef struct {
    int order, sign;
} index_facts;

static const argument *argument_at(const test_call *c, int position)
{
    static const argument none = {.kind = ARGUMENT_NONE};
    return position >= 0 && position < c->argument_count ? &c->arguments[position] : &none;
}

static const view *tensor_at(const test_call *c, int position)
{
    const argument *a = argument_at(c, position);
    return a->kind == ARGUMENT_TENSOR ? &a->tensor : NULL;
}

static int64_t element_at(const test_call *c, const view *v, int64_t position)
{
    return element_integer(v->type,
                           buffer_initial(&c->buffers[v->buffer], view_offset(v, position)));
}

static int compare_integers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int order_of(const int64_t positions[], int64_t count)
{
    bool is_run = true, rises = false, falls = false;
    for (int64_t i = 1; i < count; i++) {
        rises |= positions[i] > positions[i - 1];
        falls |= positions[i] < positions[i - 1];
        is_run &= !falls && rises && positions[i] - 1 == positions[i - 1];
    }
    return rises && falls ? SHUFFLED
           : falls        ? DESCENDING
           : !rises       ? SINGLE
           : is_run       ? RUN
                          : ASCENDING;
}

/* Of its first line along the axis. Also completes the geometry. */
static index_facts examine_index(const vocabulary *v, const test_call *c, geometry *g)
{
    int place = oc_find_index(v->signature);
    const view *t = tensor_at(c, place);
    const json_t *list = t ? NULL : json_object_get(argument_at(c, place)->json, "value");
    int rank = v->operands[place].role == OC_ROLE_SLICE_INDEX ? 1 : g->rank,
        axis = rank > 1 ? g->axis : 0;
    if (t ? t->rank != rank : !json_is_array(list))
        return (index_facts){ABSENT, ABSENT};
    g->index_length = t ? t->shape[axis] : (int64_t)json_array_size(list);
    int64_t count = t && t->count == 0 ? 0 : smaller(MOST_INDICES, g->index_length), negatives = 0;
    int64_t *positions = allocate((size_t)count, sizeof *positions);
    for (int64_t i = 0; i < count; i++) {
        int64_t given =
            list ? json_integer_value(json_array_get(list, (size_t)i))
                 : element_integer(t->type, buffer_initial(&c->buffers[t->buffer],
                                                           t->offset + i * t->strides[axis]));
        negatives += given < 0;
        positions[i] = given < 0 ? given + g->shape[g->axis] : given;
    }
    index_facts facts = {order_of(positions, count), negatives == 0       ? POSITIVE
                                                     : negatives == count ? NEGATIVE
                                                                          : MIXED};
    if (facts.order == SHUFFLED)
        qsort(positions, (size_t)count, sizeof *positions, compare_integers);
    g->positions = 0;
    for (int64_t i = 0, streak = 0; i < count; i++) {
        streak = i > 0 && positions[i] == positions[i - 1] ? streak + 1 : 1;
        g->positions += streak == 1;
        g->repeats = larger(g->repeats, streak);
    }
    free(positions);
    return count ? facts : (index_facts){ABSENT, ABSENT};
}

/* False if the result would be larger than any view may be. */
static bool broadcast_together(const vocabulary *v, const test_call *c, geometry *g)
{
    for (int i = 0; i < v->operand_count; i++)
        if (oc_broadcasts(v->operands[i].role) && tensor_at(c, i))
            g->rank = (int)larger(g->rank, tensor_at(c, i)->rank);
    double count = 1;
    for (int axis = 0; axis < g->rank; axis++) {
        uint32_t ones = 0;
        g->shape[axis] = 1;
        for (int i = 0; i < v->operand_count; i++) {
            const view *t = oc_broadcasts(v->operands[i].role) ? tensor_at(c, i) : NULL;
            int own = t ? axis - (g->operands[i].missing_axes = g->rank - t->rank) : -1;
            if (own >= 0 && t->shape[own] != 1)
                g->shape[axis] = t->shape[own];
            else if (t)
                ones |= 1U << i;
        }
        for (int i = 0; i < v->operand_count && g->shape[axis] > 1; i++)
            g->operands[i].broadcast |= (ones >> i & 1) << axis;
        count *= (double)larger(1, g->shape[axis]);
    }
    return count < 0x1p40;
}

/* By the axis that is innermost in memory, among those longer than 1. */
static int layout_class(const view *v)
{
    int64_t least = INT64_MAX, place_from_end = 0;
    bool repeats = false;
    for (int axis = 0; axis < v->rank; axis++) {
        if (v->shape[axis] > 1) {
            place_from_end = v->strides[axis] <= least ? 0 : place_from_end + 1;
            least = smaller(least, v->strides[axis]);
            repeats |= v->strides[axis] == 0;
        }
    }
    if (view_is_dense(v))
        return DENSE;
    if (least <= 0)
        return repeats ? EXPANDED : REVERSED;
    if (place_from_end > 0)
        return place_from_end == 1 ? TRANSPOSED : PERMUTED;
    return least > 1 ? GAPPED : PADDED;
}

static int class_of_real(const element_type *type, double value)
{
    uint64_t least_normal = UINT64_C(1) << type->fraction_bits;
    double size = fabs(value), least = element_real(type, least_normal);
    if (!isfinite(value))
        return isnan(value) ? PLAIN_NAN : INFINITE;
    return size == 0                               ? ZERO
           : size < least                          ? SUBNORMAL
           : size < 2 * least || size >= 2 / least ? EXTREME
                                                   : ORDINARY;
}

static int class_of_integer(const element_type *type, int64_t value)
{
    int64_t highest = element_highest(type);
    if (type->code == OC_DL_BOOL)
        return ORDINARY;
    if (value == 0 || value == -highest - 1)
        return value == 0 ? ZERO : LOWEST;
    /* Near the end of the range, or past what float32 holds. */
    int64_t bound = smaller(highest - 3, (1 << 24) + 1);
    return value >= bound || value <= -bound ? EXTREME : ORDINARY;
}

static int class_of_element(const element_type *type, uint64_t bits)
{
    if (!type->fraction_bits)
        return class_of_integer(type, element_integer(type, bits));
    uint64_t unit = UINT64_C(1) << type->fraction_bits, infinity = element_overflow(type);
    uint64_t size = bits & ~element_sign_bit(type);
    if (size >= infinity)
        return size == (infinity | unit / 2) ? PLAIN_NAN : size == infinity ? INFINITE : PAYLOAD;
    return size == 0                                    ? ZERO
           : size < unit                                ? SUBNORMAL
           : size < 2 * unit || size >= infinity - unit ? EXTREME
                                                        : ORDINARY;
}

/* A bit for each class that some element has. */
static unsigned classes_in(const test_call *c, const view *v,
                           int classify(const element_type *, uint64_t))
{
    const buffer *b = &c->buffers[v->buffer];
    bool by_pattern = v->count > MOST_SCANNED && b->contents.data;
    int64_t count = smaller(MOST_SCANNED, by_pattern ? b->contents.count : v->count);
    view pattern = {.type = v->type, .rank = 1, .count = count, .shape = {count}, .strides = {1}};
    unsigned present = 0;
    for (view_row row = first_row(by_pattern ? &pattern : v); row.start < count; next_row(&row))
        for (int64_t i = 0; i < smaller(row.length, count - row.start); i++)
            present |= 1U << classify(v->type, buffer_initial(b, row.offset + i * row.stride));
    return present;
}

/* The hardest that is present. */
static int class_of_tensor(const test_call *c, const view *v)
{
    return 31 - __builtin_clz(classes_in(c, v, class_of_element) | 1U << ORDINARY);
}

static int is_true(const element_type *type, uint64_t bits)
{
    (void)type;
    return bits != 0;
}

static int density_of_mask(const test_call *c, const view *v)
{
    unsigned present = classes_in(c, v, is_true);
    return present == 3 ? SOME_TRUE : present == 2 ? ALL_TRUE : NONE_TRUE;
}

/* Exact terms are whole quarters. */
static int is_rounded(const element_type *type, uint64_t bits)
{
    return bits != 0 && fabs(fmod(element_real(type, bits), 0.25)) > 0;
}

/* A number that is stored is hard or not by the standard of that dtype, and any other by its own.
 */
static int class_of_number(const argument *a, const element_type *stored_as)
{
    bool is_real = a->kind == ARGUMENT_FLOAT;
    const element_type *own = element_type_named(is_real ? "float64" : "int64");
    double real = is_real ? element_real(own, a->bits) : (double)(int64_t)a->bits;
    if (a->kind == ARGUMENT_BOOL)
        return ORDINARY;
    if (!stored_as || (is_real && !stored_as->fraction_bits && !(real >= -0x1p63 && real < 0x1p63)))
        return class_of_element(own, a->bits);
    if (stored_as->fraction_bits)
        return class_of_real(stored_as, real);
    return class_of_integer(stored_as, is_real ? (int64_t)real : (int64_t)a->bits);
}

static int named(const condition *about, const char *name)
{
    int value = find_name(about->values, name);
    return value < 0 ? ABSENT : value;
}

static int value_in(const vocabulary *v, const test_call *c, const condition *about,
                    const index_facts *index)
{
    const argument *a = argument_at(c, about->operand);
    const view *t = tensor_at(c, about->operand), *target = tensor_at(c, v->signature->target);
    bool is_number =
        a->kind == ARGUMENT_FLOAT || a->kind == ARGUMENT_INT || a->kind == ARGUMENT_BOOL;
    int64_t bytes = t ? t->offset * t->type->width : 0;
    switch (about->aspect) {
    case OF_DTYPE:
        return named(about, target->type->name);
    case OF_RESULT_DTYPE:
        return named(about, text_at(a->json, "value"));
    case OF_MASK_DENSITY:
        return t ? density_of_mask(c, t) : ABSENT;
    case OF_TERMS:
        t = tensor_at(c, operand_with_role(v, OC_ROLE_DOUT));
        return t && t->type->fraction_bits ? (int)(classes_in(c, t, is_rounded) >> ROUNDED_TERMS)
                                           : ABSENT;
    case OF_NUMBER_TYPE:
    case OF_FUNCTION:
    case OF_FUNCTION_FORM:
        return named(about, text_at(a->json, about->aspect == OF_NUMBER_TYPE ? "kind"
                                             : about->aspect == OF_FUNCTION  ? "function"
                                                                             : "form"));
    case OF_LAYOUT:
        return t ? layout_class(t) : ABSENT;
    case OF_ALIGNMENT:
        return !t                ? ABSENT
               : bytes % 64 == 0 ? ALIGNED_64
               : bytes % 16 == 0 ? ALIGNED_16
                                 : ALIGNED_ELEMENT;
    case OF_VALUES:
        if (is_number)
            return class_of_number(a,
                                   is_stored(&v->operands[about->operand]) ? target->type : NULL);
        return t ? class_of_tensor(c, t) : ABSENT;
    case OF_AXIS_SIGN:
        if (t && t->count == 1)
            return element_at(c, t, 0) < 0;
        return a->kind == ARGUMENT_INT ? (int64_t)a->bits < 0 : ABSENT;
    case OF_AXIS_KIND:
        return t != NULL;
    case OF_INDEX_DTYPE:
        return t ? named(about, t->type->name) : ABSENT;
    case OF_INDEX_ORDER:
        return index->order;
    default:
        return index->sign;
    }
}

static int axis_of(const test_call *c, int position, int rank)
{
    const view *t = tensor_at(c, position);
    if (t ? t->count != 1 : argument_at(c, position)->kind != ARGUMENT_INT)
        return -1;
    int64_t given = t ? element_at(c, t, 0) : (int64_t)argument_at(c, position)->bits;
    return given < -rank || given >= rank ? -1 : (int)(given < 0 ? given + rank : given);
}

condition_row conditions_of_call(const vocabulary *v, oc_form form, const test_call *c)
{
    geometry g = {.form = form, .positions = -1};
    condition_row r = row_filled_with(ABSENT);
    r.values[0] = (uint8_t)form;
    if (!tensor_at(c, v->signature->target) || !broadcast_together(v, c, &g))
        return r;
    for (int i = 0; i < v->operand_count; i++)
        g.operands[i].is_number = !tensor_at(c, i);
    g.axis = axis_of(c, operand_with_role(v, OC_ROLE_AXIS), g.rank);
    index_facts index = g.axis >= 0 ? examine_index(v, c, &g) : (index_facts){ABSENT, ABSENT};

    r = geometry_conditions(v, &g);
    for (int i = 0; i < v->count; i++)
        if (r.values[i] == UNSET)
            r.values[i] = (uint8_t)value_in(v, c, &v->conditions[i], &index);
    return r;
}
