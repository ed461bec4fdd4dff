/* What a random call may have that no row of conditions describes. */
#include "harness/conditions/elements.h"
#include "harness/fuzz/random_call.h"

#include <math.h>
#include <stdlib.h>

void scramble(builder *b, view *v, int buffer_number, bool may_repeat, uint64_t seed)
{
    enum {
        DOUBLED = 7,
        PADDED_BY_3,
        BACKWARD,
        REPEATING,
        WAYS = REPEATING + 2
    };
    int order[MAX_RANK];
    for (int axis = 0; axis < v->rank; axis++)
        order[axis] = axis;
    int64_t stride = 1, span = 1, margin = random_below(&seed, 20);
    v->offset = margin;
    for (int left = v->rank; left > 0; left--) {
        int place = left - 1 - (int)random_below(&seed, left), axis = order[place];
        int64_t steps = larger(v->shape[axis], 1) - 1, way = random_below(&seed, WAYS);
        order[place] = order[left - 1];
        if (steps > 0)
            stride = way == DOUBLED ? 2 * stride : way == PADDED_BY_3 ? stride + 3 : stride;
        v->strides[axis] = way == BACKWARD                  ? -stride
                           : way >= REPEATING && may_repeat ? way - REPEATING
                                                            : stride;
        v->offset += way == BACKWARD ? steps * stride : 0;
        span += steps * llabs(v->strides[axis]);
        stride *= steps + 1;
    }
    v->buffer = buffer_number;
    builder_grow(b, buffer_number, margin + span);
}

static void set_tensor(drawn_call *d, operand_value *value, const element_type *type)
{
    uint64_t noise = (uint64_t)choose_below(d->choices, INT64_MAX);
    uint64_t bits = type->code != OC_DL_BOOL && one_in(d->choices, 3)
                        ? hard_element(type, EXTREME, noise, noise & 64)
                        : ordinary_element(type, false, (int64_t)(noise % 1000), noise, noise & 64);
    view like = value->tensor,
         whole = builder_buffer(d->builder, type, reshaped(like, like.rank, like.shape).count,
                                &bits, 1);
    value->tensor = reshaped(whole, like.rank, like.shape);
}

static bool change_dtype(drawn_call *d, operand_value *value)
{
    const condition *dtype =
        &d->request->vocabulary->conditions[condition_for(d->request->vocabulary, OF_DTYPE, -1)];
    const element_type *type =
        element_type_named(dtype->values[choose_below(d->choices, dtype->value_count)]);
    if (type == value->tensor.type)
        return false;
    set_tensor(d, value, type);
    return true;
}

/* Only on an axis where it then fits no other operand. */
static bool lengthen_last_axis(drawn_call *d, operand_value *value)
{
    const view *target = &d->operands[d->request->vocabulary->signature->target].tensor;
    view *v = &value->tensor;
    if (v->rank == 0 || target->rank == 0 || target->shape[target->rank - 1] < 2 ||
        v->shape[v->rank - 1] < 2)
        return false;
    v->shape[v->rank - 1]++;
    set_tensor(d, value, v->type);
    return true;
}

static bool leave_range(drawn_call *d, oc_role role, operand_value *value)
{
    const geometry *g = &d->recipe.geometry;
    bool is_below = choose_below(d->choices, 2);
    if (role == OC_ROLE_AXIS) {
        *value = (operand_value){.kind = ARGUMENT_INT,
                                 .bits = (uint64_t)(int64_t)(is_below ? -g->rank - 1 : g->rank)};
    } else if ((role == OC_ROLE_SLICE_INDEX || role == OC_ROLE_ELEMENT_INDEX) &&
               value->tensor.count > 0) {
        int64_t length = g->shape[g->axis],
                bad = is_below ? -length - 1 : length + choose_below(d->choices, 200);
        builder_set_element(d->builder, &value->tensor,
                            choose_below(d->choices, value->tensor.count), (uint64_t)bad);
    } else if (oc_may_be_number(role) && value->kind != ARGUMENT_TENSOR) {
        int64_t whole = choose_below(d->choices, INT64_MAX) * (is_below ? -1 : 1),
                scale = choose_below(d->choices, 164);
        double real = ldexp((double)whole, (int)scale - 154);
        *value = (operand_value){.kind = scale < 64 ? ARGUMENT_INT : ARGUMENT_FLOAT,
                                 .bits = (uint64_t)(whole >> scale % 64)};
        if (value->kind == ARGUMENT_FLOAT)
            memcpy(&value->bits, &real, sizeof real);
    } else {
        return false;
    }
    return true;
}

static bool apply_twist(drawn_call *d, twist_kind kind, int position)
{
    operand_value *value = &d->operands[position];
    if (kind == TWIST_RANGE)
        return leave_range(d, d->request->vocabulary->operands[position].role, value);
    if (value->kind != ARGUMENT_TENSOR)
        return false;
    switch (kind) {
    case TWIST_SHAPE:
        return lengthen_last_axis(d, value);
    case TWIST_DTYPE:
        return change_dtype(d, value);
    case TWIST_RANK:
        value->tensor = reshaped(value->tensor, 2, (int64_t[]){1, 1});
        return true;
    case TWIST_GRADIENT:
        return value->needs_grad = value->tensor.type->fraction_bits > 0;
    default:
        return d->has_exact_gradient = true;
    }
}

/* Only the strict level rules on the bad arguments of a gradient, or of an empty call. */
void maybe_twist(drawn_call *d)
{
    const vocabulary *v = d->request->vocabulary;
    const twist *twists = v->rules->twists;
    int count = 0;
    while (twists && twists[count].operand)
        count++;
    int64_t draw = choose_below(d->choices, (int64_t)count * 5) - (int64_t)count * 4;
    if (draw < 0 || count == 0)
        return;
    const twist *chosen = &twists[draw];
    bool is_edge = d->request->form == OC_FORM_GRADIENT || geometry_count(&d->recipe.geometry) == 0;
    for (int i = 0; i < operands_in(v, d->request->form); i++) {
        if (equal(v->operands[i].name, chosen->operand) &&
            d->request->level >= (is_edge ? LEVEL_STRICT : chosen->level) &&
            apply_twist(d, chosen->kind, i)) {
            json_array_append_new(d->relies, json_string(d->clause));
            d->clause = chosen->clause;
        }
    }
}
