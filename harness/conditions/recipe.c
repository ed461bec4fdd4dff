#include "harness/conditions/recipe.h"

#include "harness/base/random.h"
#include "harness/conditions/elements.h"
#include "harness/conditions/indices.h"
#include "harness/conditions/placement.h"

#include <math.h>
#include <stdlib.h>

enum {
    PERIOD = 251, /* A prime, so that no block size or stride is in step with it. */
    FEW = 4, /* An operand with no more elements is all hard, to meet the values with both signs. */
};

/* One operand in the making. */
typedef struct {
    builder *builder;
    const vocabulary *vocabulary;
    const recipe *recipe;
    int position;
    const element_type *type;
} making;

static int chosen(const making *m, aspect what)
{
    return value_of(m->vocabulary, &m->recipe->conditions, what, m->position);
}

static const char *name_chosen(const making *m, aspect what)
{
    return m->vocabulary->conditions[condition_for(m->vocabulary, what, m->position)]
        .values[chosen(m, what)];
}

const element_type *recipe_dtype(const vocabulary *v, const recipe *r)
{
    return element_type_named(
        name_chosen(&(making){.vocabulary = v, .recipe = r, .position = -1}, OF_DTYPE));
}

static uint64_t own_seed(const making *m, uint64_t seed)
{
    seed += (uint64_t)m->position << 40;
    return random_next(&seed);
}

/* A signalling NaN is the more fragile, so the first call has no other. */
static uint64_t hard_one(const making *m, const element_type *type, uint64_t noise, bool negative)
{
    return hard_element(type, chosen(m, OF_VALUES),
                        m->recipe->is_contrast ? noise : noise & ~QUIET_NOISE, negative);
}

static view placed(const making *m, const element_type *type, int rank, const int64_t shape[],
                   int64_t *length)
{
    view v = reshaped((view){.type = type}, rank, shape);
    *length = place_view(&v, chosen(m, OF_LAYOUT), chosen(m, OF_ALIGNMENT),
                         own_seed(m, m->recipe->flavour));
    return v;
}

/* Takes the pattern. */
static operand_value tensor_of(const making *m, view v, int64_t length, uint64_t *pattern,
                               int64_t period)
{
    v.buffer = builder_buffer(m->builder, v.type, length, pattern, smaller(period, length)).buffer;
    free(pattern);
    return (operand_value){.kind = ARGUMENT_TENSOR, .tensor = v};
}

/* Half of the elements are hard: in the first call, the half with the view's first element. */
static uint64_t *data_pattern(const making *m, const view *v)
{
    const recipe *r = m->recipe;
    bool is_target = m->position == m->vocabulary->signature->target;
    bool flips = r->is_contrast && !is_target && is_data(&m->vocabulary->operands[m->position]);
    bool small = operand_with_role(m->vocabulary, ROLE_FUNCTION) >= 0;
    int values = chosen(m, OF_VALUES);
    uint64_t *pattern = allocate(PERIOD, sizeof *pattern), state = own_seed(m, r->seed);
    for (int i = 0; i < PERIOD; i++)
        pattern[i] = random_next(&state);
    uint64_t hard_half = pattern[v->offset % PERIOD] >> 63 ^ r->is_contrast;
    for (int i = 0; i < PERIOD; i++) {
        uint64_t noise = pattern[i];
        bool negative = (noise >> 62 & 1) != flips;
        bool is_hard = values != ORDINARY && values != ABSENT &&
                       (noise >> 63 == hard_half || (v->count <= FEW && !is_target));
        pattern[i] = is_hard
                         ? hard_one(m, m->type, noise, negative)
                         : ordinary_element(m->type, small, i + 50 * m->position, noise, negative);
    }
    return pattern;
}

/* Terms that add up exactly in any order, even in the dtype itself. Where there are too many for
 * that, most are zero, though never the first or the last. */
static operand_value make_terms(const making *m, view v, int64_t length, int64_t per_sum)
{
    static const int64_t periods[] = {PERIOD, 1021, 4093, 16381, 65521};
    int64_t capacity = INT64_C(2) << smaller(m->type->fraction_bits, 23);
    int64_t largest = smaller(capacity / per_sum, 100);
    const int64_t *period = periods;
    while (largest == 0 && period[0] * capacity < 12 * per_sum)
        period++;
    int64_t gap = largest > 0 ? 1 : 3 * per_sum / capacity;
    uint64_t *pattern = allocate((size_t)*period, sizeof *pattern),
             state = own_seed(m, m->recipe->seed);
    for (int64_t i = 0; i + gap <= *period; i += gap) {
        int64_t size = 1 + random_below(&state, larger(largest, 1));
        int64_t term = random_below(&state, 3) ? size : -size;
        pattern[i + random_below(&state, gap)] = quarters(m->type, term);
    }
    for (int end = 0; end < 2 && largest == 0 && v.count > 0; end++)
        pattern[view_offset(&v, end * (v.count - 1)) % *period] = quarters(m->type, 1);
    return tensor_of(m, v, length, pattern, *period);
}

static operand_value make_tensor(const making *m)
{
    const geometry *g = &m->recipe->geometry;
    const struct operand_geometry *own = &g->operands[m->position];
    int64_t shape[MAX_RANK], length, per_sum = geometry_sum_length(m->vocabulary, g);
    for (int axis = 0; axis < g->rank; axis++)
        shape[axis] = own->broadcast >> axis & 1 ? 1 : g->shape[axis];
    view v = placed(m, m->type, g->rank - own->missing_axes, shape + own->missing_axes, &length);
    if (m->vocabulary->operands[m->position].role == ROLE_DOUT && per_sum > 0)
        return make_terms(m, v, length, per_sum);
    return tensor_of(m, v, length, data_pattern(m, &v), PERIOD);
}

static uint64_t single_element(const making *m, const element_type *type, bool negative)
{
    int values = chosen(m, OF_VALUES);
    return values == ORDINARY ? distinct_element(type, negative)
                              : hard_one(m, type, own_seed(m, m->recipe->flavour), negative);
}

/* The element as a number of the chosen type. */
static operand_value number_of(const making *m, const element_type *type, uint64_t bits)
{
    double real =
        type->fraction_bits ? element_real(type, bits) : (double)element_integer(type, bits);
    if (chosen(m, OF_NUMBER_TYPE) == NUMBER_BOOL)
        return (operand_value){.kind = ARGUMENT_BOOL,
                               .bits = (real > 0) != (type->code == kDLUInt && real == 5)};
    if (chosen(m, OF_NUMBER_TYPE) == NUMBER_INT)
        return (operand_value){
            .kind = ARGUMENT_INT,
            .bits = (uint64_t)(type->fraction_bits ? (int64_t)real : element_integer(type, bits))};
    if (fabs(real) == 0x1p63 && chosen(m, OF_VALUES) == EXTREME)
        real = nextafter(real, 0); /* Rounding took it to the end of int64, or past it. */
    operand_value number = {.kind = ARGUMENT_FLOAT};
    memcpy(&number.bits, &real, sizeof real);
    return number;
}

static operand_value make_number(const making *m)
{
    const element_type *type =
        element_type_named(chosen(m, OF_NUMBER_TYPE) == NUMBER_FLOAT ? "float64" : "int64");
    return number_of(m, type, single_element(m, type, !m->recipe->is_contrast));
}

/* It differs from the corner of the target that the index selects, if its class has two members. */
static operand_value make_value(const making *m, const view *target)
{
    test_call so_far;
    builder_get_call(m->builder, &so_far);
    int64_t corner =
        target->count ? view_offset(target, m->recipe->is_contrast ? target->count - 1 : 0) : 0;
    uint64_t bits = single_element(m, m->type, !m->recipe->is_contrast);
    if (bits == buffer_initial(&so_far.buffers[target->buffer], corner))
        bits = single_element(m, m->type, m->recipe->is_contrast);
    /* The small extremes of float16 are not whole. */
    if (chosen(m, OF_NUMBER_TYPE) == NUMBER_INT && m->type->fraction_bits &&
        chosen(m, OF_VALUES) == EXTREME)
        bits = hard_element(m->type, EXTREME, 1, !m->recipe->is_contrast);
    if (m->recipe->geometry.operands[m->position].is_number)
        return number_of(m, m->type, bits);
    view whole = builder_buffer(m->builder, m->type, 1, &bits, 1);
    return (operand_value){.kind = ARGUMENT_TENSOR, .tensor = reshaped(whole, 0, NULL)};
}

static operand_value make_index(const making *m)
{
    const recipe *r = m->recipe;
    index_plan plan = {r->geometry.shape[r->geometry.axis],
                       r->geometry.positions,
                       chosen(m, OF_INDEX_ORDER),
                       chosen(m, OF_INDEX_SIGN),
                       r->is_contrast,
                       r->seed};
    int64_t count, length, *indices = make_indices(plan, &count);
    view v = placed(m, element_type_named(name_chosen(m, OF_INDEX_DTYPE)), 1, &count, &length);
    /* The gaps hold a valid position, so that reading them does no more harm than a wrong result.
     */
    uint64_t *pattern = allocate((size_t)length, sizeof *pattern);
    for (int64_t i = 0; i < length; i++)
        pattern[i] = (uint64_t)(r->is_contrast ? 0 : larger(0, plan.axis_length - 1));
    for (int64_t i = 0; i < count; i++)
        pattern[view_offset(&v, i)] = (uint64_t)indices[i];
    free(indices);
    return tensor_of(m, v, length, pattern, length);
}

static operand_value make_operand(const making *m, const operand_value earlier[])
{
    const geometry *g = &m->recipe->geometry;
    switch (m->vocabulary->operands[m->position].role) {
    case ROLE_VALUE:
        return make_value(m, &earlier[m->vocabulary->signature->target].tensor);
    case ROLE_AXIS:
        return (operand_value){
            .kind = ARGUMENT_INT,
            .bits =
                (uint64_t)(int64_t)(g->axis - (chosen(m, OF_AXIS_SIGN) == NEGATIVE ? g->rank : 0))};
    case ROLE_INDEX:
        return make_index(m);
    case ROLE_FUNCTION:
        return (operand_value){.kind = ARGUMENT_FUNCTION,
                               .function = name_chosen(m, OF_FUNCTION),
                               .form = name_chosen(m, OF_FUNCTION_FORM)};
    default:
        return g->operands[m->position].is_number ? make_number(m) : make_tensor(m);
    }
}

void recipe_make_operands(builder *b, const vocabulary *v, const recipe *r, operand_value values[])
{
    for (int i = 0; i < operands_in(v, r->geometry.form); i++)
        values[i] = make_operand(&(making){b, v, r, i, recipe_dtype(v, r)}, values);
}

void add_arguments(builder *b, const vocabulary *v, call_form form, const operand_value values[])
{
    for (int i = 0; i < operands_in(v, form); i++) {
        const operand_value *given = &values[i];
        const char *name = v->operands[i].name;
        double real;
        memcpy(&real, &given->bits, sizeof real);
        json_t *entry = given->kind == ARGUMENT_TENSOR ? builder_tensor(b, name, given->tensor)
                        : given->kind == ARGUMENT_FUNCTION
                            ? builder_function(b, name, given->function, given->form)
                        : given->kind == ARGUMENT_FLOAT ? builder_float(b, name, real)
                        : given->kind == ARGUMENT_BOOL  ? builder_bool(b, name, given->bits)
                                                       : builder_int(b, name, (int64_t)given->bits);
        if (given->needs_grad)
            json_object_set(entry, "needs_grad", json_true());
    }
}
