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
    LONG_INDEX = 4096,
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

const element_type *recipe_result_dtype(const vocabulary *v, const recipe *r)
{
    making m = {.vocabulary = v, .recipe = r, .position = operand_with_role(v, OC_ROLE_DTYPE)};
    return m.position >= 0            ? element_type_named(name_chosen(&m, OF_RESULT_DTYPE))
           : v->signature->gives_bool ? element_type_named("bool")
                                      : recipe_dtype(v, r);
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

static view placed(const making *m, const element_type *type, int varying, int64_t *length)
{
    int64_t shape[MAX_RANK];
    int rank = geometry_shape(m->vocabulary, &m->recipe->geometry, m->position, shape);
    view v = reshaped((view){.type = type}, rank, shape);
    *length = place_view(&v, chosen(m, OF_LAYOUT), chosen(m, OF_ALIGNMENT), varying,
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

/* Where one operand takes the place of another, the two differ in their last bit. */
static uint64_t ordinary_one(const making *m, int place, uint64_t noise, bool negative)
{
    const vocabulary *v = m->vocabulary;
    bool small = operand_with_role(v, OC_ROLE_FUNCTION) >= 0, is_chosen = false;
    uint64_t bits = ordinary_element(m->type, small, place + 50 * m->position, noise, negative);
    for (int i = 0; i < v->operand_count; i++)
        is_chosen |= is_stored(&v->operands[i]) && is_data(&v->operands[i]);
    if (is_chosen && m->type->code != OC_DL_BOOL)
        return (bits & ~UINT64_C(1)) | (m->position != v->signature->target);
    bool casts = operand_with_role(v, OC_ROLE_DTYPE) >= 0;
    return casts ? castable(m->type, bits, recipe_result_dtype(v, m->recipe), place % 4 == 1)
                 : bits;
}

/* Half of the elements are hard: in the first call, the half with the view's first element. */
static uint64_t *data_pattern(const making *m, const view *v)
{
    const recipe *r = m->recipe;
    bool is_target = m->position == m->vocabulary->signature->target;
    bool flips = r->is_contrast && is_data(&m->vocabulary->operands[m->position]);
    for (int i = m->position + 1; i < m->vocabulary->operand_count; i++)
        flips &= !is_data(&m->vocabulary->operands[i]);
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
        pattern[i] =
            is_hard ? hard_one(m, m->type, noise, negative) : ordinary_one(m, i, noise, negative);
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

/* Positive terms in [1/256, 1/64) with every fraction bit in use. A million fit in float16. */
static operand_value make_rounded_terms(const making *m, view v, int64_t length)
{
    uint64_t *pattern = allocate(PERIOD, sizeof *pattern), state = own_seed(m, m->recipe->seed);
    uint64_t binade = UINT64_C(1) << m->type->fraction_bits;
    for (int i = 0; i < PERIOD; i++)
        pattern[i] = quarters(m->type, 1) - 6 * binade + random_next(&state) % (2 * binade);
    return tensor_of(m, v, length, pattern, PERIOD);
}

static operand_value make_tensor(const making *m)
{
    const vocabulary *words = m->vocabulary;
    int64_t length, per_sum = geometry_sum_length(words, &m->recipe->geometry);
    view v = placed(m, m->type, -1, &length);
    if (words->operands[m->position].role != OC_ROLE_DOUT || per_sum == 0)
        return tensor_of(m, v, length, data_pattern(m, &v), PERIOD);
    if (value_of(words, &m->recipe->conditions, OF_TERMS, -1) == ROUNDED_TERMS)
        return make_rounded_terms(m, v, length);
    /* Other lines of an index may name a position once more than the first does. */
    return make_terms(m, v, length,
                      per_sum + (operand_with_role(words, OC_ROLE_ELEMENT_INDEX) >= 0) * 4);
}

/* Long stretches of true and of false, which fill any vector, and a random one. */
static operand_value make_mask(const making *m)
{
    enum {
        STRETCH = 66
    };
    int64_t length, shape[MAX_RANK];
    int varying = -1, density = chosen(m, OF_MASK_DENSITY);
    for (int axis = geometry_shape(m->vocabulary, &m->recipe->geometry, m->position, shape) - 1;
         density == SOME_TRUE && axis >= 0; axis--)
        varying = shape[axis] > 1 && (varying < 0 || m->recipe->flavour % 2) ? axis : varying;
    view v = placed(m, element_type_named("bool"), varying, &length);
    uint64_t *pattern = allocate(PERIOD, sizeof *pattern), state = own_seed(m, m->recipe->seed);
    for (int i = 0; i < PERIOD; i++)
        pattern[i] = density != SOME_TRUE       ? density == ALL_TRUE
                     : i < PERIOD - 2 * STRETCH ? random_next(&state) >> 63
                                                : i < PERIOD - STRETCH;
    if (varying >= 0 && v.count > 0)
        pattern[(v.offset + v.strides[varying]) % PERIOD] = !pattern[v.offset % PERIOD];
    for (int i = 0; i < PERIOD; i++)
        pattern[i] ^= m->recipe->is_contrast;
    return tensor_of(m, v, length, pattern, PERIOD);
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

/* The gaps hold a valid position, so that reading them does no more harm than a wrong result. */
static operand_value make_slice_index(const making *m, index_plan plan, view v, int64_t length)
{
    int64_t *indices = make_indices(plan, 0);
    uint64_t *pattern = allocate((size_t)length, sizeof *pattern);
    for (int64_t i = 0; i < length; i++)
        pattern[i] = (uint64_t)(plan.is_mirrored ? 0 : larger(0, plan.axis_length - 1));
    for (int64_t i = 0; i < plan.length; i++)
        pattern[v.offset + i * v.strides[0]] = (uint64_t)indices[i];
    free(indices);
    return tensor_of(m, v, length, pattern, length);
}

static operand_value make_index(const making *m)
{
    const recipe *r = m->recipe;
    const geometry *g = &r->geometry;
    /* Only a fill needs both ends of the axis, so the others store a long index once. */
    bool is_mirrored = r->is_contrast && (g->index_length < LONG_INDEX ||
                                          operand_with_role(m->vocabulary, OC_ROLE_VALUE) >= 0);
    index_plan plan = {
        g->shape[g->axis],        g->positions, g->index_length, chosen(m, OF_INDEX_ORDER),
        chosen(m, OF_INDEX_SIGN), is_mirrored,  r->seed};
    if (g->operands[m->position].is_number) {
        int64_t *indices = make_indices(plan, 0);
        json_t *list = integer_array(indices, (int)plan.length);
        free(indices);
        return (operand_value){.kind = ARGUMENT_LIST, .list = list};
    }
    int64_t length, period;
    view v = placed(m, element_type_named(name_chosen(m, OF_INDEX_DTYPE)), g->axis, &length);
    if (v.rank == 1 || v.count == 0)
        return make_slice_index(m, v.count ? plan : (index_plan){.axis_length = 1}, v, length);
    uint64_t *pattern =
        make_index_pattern(plan, v.offset, plan.length > 1 ? v.strides[g->axis] : 1, &period);
    return tensor_of(m, v, length, pattern, period);
}

static operand_value make_axis(const making *m)
{
    const geometry *g = &m->recipe->geometry;
    int64_t axis = g->axis - (chosen(m, OF_AXIS_SIGN) == NEGATIVE ? g->rank : 0);
    if (chosen(m, OF_AXIS_KIND) != AXIS_TENSOR)
        return (operand_value){.kind = ARGUMENT_INT, .bits = (uint64_t)axis};
    const element_type *type = element_type_named(m->recipe->flavour % 2 ? "int32" : "int64");
    view whole =
        builder_buffer(m->builder, type, 1, &(uint64_t){element_from_integer(type, axis)}, 1);
    return (operand_value){.kind = ARGUMENT_TENSOR, .tensor = reshaped(whole, 0, NULL)};
}

static operand_value make_operand(const making *m, const operand_value earlier[])
{
    const geometry *g = &m->recipe->geometry;
    const oc_parameter *own = &m->vocabulary->operands[m->position];
    if (own->role == OC_ROLE_VALUE || (is_stored(own) && g->operands[m->position].is_number))
        return make_value(m, &earlier[m->vocabulary->signature->target].tensor);
    switch (own->role) {
    case OC_ROLE_MASK:
        return make_mask(m);
    case OC_ROLE_DTYPE:
        return (operand_value){.kind = ARGUMENT_DTYPE,
                               .dtype = recipe_result_dtype(m->vocabulary, m->recipe)};
    case OC_ROLE_AXIS:
        return make_axis(m);
    case OC_ROLE_SLICE_INDEX:
    case OC_ROLE_ELEMENT_INDEX:
        return make_index(m);
    case OC_ROLE_FUNCTION:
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

void add_arguments(builder *b, const vocabulary *v, oc_form form, const operand_value values[])
{
    for (int i = 0; i < operands_in(v, form); i++) {
        const operand_value *given = &values[i];
        const char *name = v->operands[i].name;
        double real;
        memcpy(&real, &given->bits, sizeof real);
        json_t *entry = given->kind == ARGUMENT_TENSOR ? builder_tensor(b, name, given->tensor)
                        : given->kind == ARGUMENT_FUNCTION
                            ? builder_function(b, name, given->function, given->form)
                        : given->kind == ARGUMENT_DTYPE ? builder_dtype(b, name, given->dtype)
                        : given->kind == ARGUMENT_LIST  ? builder_list(b, name, given->list)
                        : given->kind == ARGUMENT_FLOAT ? builder_float(b, name, real)
                        : given->kind == ARGUMENT_BOOL  ? builder_bool(b, name, given->bits)
                                                       : builder_int(b, name, (int64_t)given->bits);
        if (given->needs_grad)
            json_object_set(entry, "needs_grad", json_true());
    }
}
