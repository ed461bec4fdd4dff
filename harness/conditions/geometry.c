#include "harness/conditions/geometry.h"

#include "harness/conditions/conjunction.h"

enum {
    MOST_POSITIONS = 76000,   /* A line of an index is stored whole, */
    LONGEST_LIST = 600,       /* a list as text, */
    MOST_ROUNDED_SUMS = 4200, /* and a rounded sum with its bounds. */
};

/* Which of the classes that start at these bounds holds `n`. Below the first bound is class 0. */
#define CLASS_OF(n, ...) class_of(n, (const int64_t[]){__VA_ARGS__, INT64_MAX})

static int class_of(int64_t n, const int64_t bounds[])
{
    int found = 0;
    while (bounds[found] < INT64_MAX && n >= bounds[found])
        found++;
    return found;
}

int64_t geometry_count(const geometry *g)
{
    int64_t count = 1;
    for (int axis = 0; axis < g->rank; axis++)
        count *= g->shape[axis];
    return count;
}

static uint32_t long_axes(const geometry *g)
{
    uint32_t axes = 0;
    for (int axis = 0; axis < g->rank; axis++)
        axes |= (uint32_t)(g->shape[axis] > 1) << axis;
    return axes;
}

static uint32_t lowest_bit(uint32_t bits)
{
    return bits & -bits;
}

static uint32_t highest_bit(uint32_t bits)
{
    return bits ? UINT32_C(1) << (31 - __builtin_clz(bits)) : 0;
}

int geometry_shape(const vocabulary *v, const geometry *g, int position, int64_t shape[])
{
    oc_role role = position < 0 ? OC_ROLE_DOUT : v->operands[position].role;
    if (role == OC_ROLE_SLICE_INDEX || role == OC_ROLE_VALUE) {
        shape[0] = g->index_length;
        return role == OC_ROLE_SLICE_INDEX;
    }
    const struct operand_geometry *own =
        role == OC_ROLE_DOUT ? &(struct operand_geometry){0} : &g->operands[position];
    bool is_indexed = role == OC_ROLE_ELEMENT_INDEX || role == OC_ROLE_SOURCE ||
                      (role == OC_ROLE_DOUT && v->signature->driver == OC_DRIVER_GATHER);
    for (int axis = own->missing_axes; axis < g->rank; axis++)
        shape[axis - own->missing_axes] = own->broadcast >> axis & 1      ? 1
                                          : is_indexed && axis == g->axis ? g->index_length
                                                                          : g->shape[axis];
    return g->rank - own->missing_axes;
}

/* The terms in each sum of one operand's gradient, or 0. */
static int64_t sum_length_of(const vocabulary *v, const geometry *g, int position)
{
    const oc_parameter *o = &v->operands[position];
    if (!o->gradient || g->operands[position].is_number || o->role == OC_ROLE_DATA_OR_SIGN)
        return 0;
    if (v->signature->driver == OC_DRIVER_GATHER)
        return g->repeats > 1 ? g->repeats : 0;
    if (o->role == OC_ROLE_VALUE)
        return g->axis < 0
                   ? geometry_count(g)
                   : geometry_count(g) / larger(1, g->shape[g->axis]) * larger(0, g->positions);
    uint32_t summed = g->operands[position].broadcast;
    int64_t terms = summed != 0;
    for (int axis = 0; axis < g->rank && summed; axis++)
        terms *= summed >> axis & 1 ? g->shape[axis] : 1;
    return terms;
}

int64_t geometry_sum_length(const vocabulary *v, const geometry *g)
{
    int64_t longest = 0;
    for (int i = 0; i < v->operand_count; i++)
        longest = larger(longest, sum_length_of(v, g, i));
    return longest;
}

static bool has_few_sums(const vocabulary *v, const geometry *g)
{
    for (int i = 0; i < v->operand_count; i++) {
        int64_t shape[MAX_RANK], count = sum_length_of(v, g, i) > 0;
        for (int axis = count ? geometry_shape(v, g, i, shape) : 0; axis > 0; axis--)
            count *= shape[axis - 1];
        if (count > MOST_ROUNDED_SUMS)
            return false;
    }
    return true;
}

static int count_long_axes(const vocabulary *v, const geometry *g, int position)
{
    int64_t shape[MAX_RANK];
    int count = 0;
    for (int axis = geometry_shape(v, g, position, shape); axis > 0; axis--)
        count += shape[axis - 1] > 1;
    return count;
}

static int broadcast_class(uint32_t repeated, uint32_t axes)
{
    if (repeated == 0 || repeated == axes)
        return repeated ? BROADCAST_ALL : BROADCAST_NONE;
    if (repeated & highest_bit(axes))
        return repeated & lowest_bit(axes) ? BROADCAST_AROUND : BROADCAST_TRAILING;
    return repeated < lowest_bit(axes & ~repeated) ? BROADCAST_LEADING : BROADCAST_MIDDLE;
}

static int row_class(int64_t length)
{
    int range = CLASS_OF(length, 2, 8, 64);
    return range < 2 ? range : 2 * range - 2 + (length % (range == 2 ? 8 : 64) != 0);
}

static int density_class(int64_t positions, int64_t length)
{
    return positions >= length ? 3 : 4 * positions > 3 * length ? 2 : 8 * positions >= length;
}

static int value_in(const vocabulary *v, const geometry *g, const condition *c, uint32_t axes)
{
    const struct operand_geometry *own = &g->operands[larger(0, c->operand)];
    switch (c->aspect) {
    case OF_FORM:
        return (int)g->form;
    case OF_RANK:
        return CLASS_OF(g->rank, 1, 2, 3, 4, 5, 7, 9);
    case OF_SIZE:
        return CLASS_OF(geometry_count(g), 1, 2, 64, 4096, 1 << 16, 1 << 20);
    case OF_ROW:
        return g->rank > 0 ? row_class(g->shape[g->rank - 1]) : 0;
    case OF_KIND:
    case OF_INDEX_KIND:
        return own->is_number;
    case OF_BROADCAST:
        return broadcast_class(own->broadcast, axes);
    case OF_OWN_RANK:
        return own->missing_axes > 0;
    case OF_LONG_AXES:
        return (int)smaller(3, count_long_axes(v, g, c->operand));
    case OF_AXIS:
        return g->axis < 0 ? ABSENT : g->axis == g->rank - 1 ? 2 : g->axis > 0;
    case OF_AXIS_LENGTH:
        return g->axis < 0 ? ABSENT : CLASS_OF(g->shape[g->axis], 2, 17, 256, 1 << 15);
    case OF_INDEX_COUNT:
        return g->positions < 0 ? ABSENT : CLASS_OF(g->positions, 1, 2, 3, 32, 256);
    case OF_REPEATS:
        return g->positions <= 0 ? ABSENT : CLASS_OF(g->repeats, 2, 17);
    case OF_TERMS:
        return has_few_sums(v, g) ? UNSET : ABSENT;
    case OF_DENSITY:
        return g->positions <= 0 ? ABSENT : density_class(g->positions, g->shape[g->axis]);
    case OF_SUM:
        return CLASS_OF(geometry_sum_length(v, g), 1, 17, 257, 1 << 16);
    default:
        return UNSET;
    }
}

condition_row geometry_conditions(const vocabulary *v, const geometry *g)
{
    condition_row r = row_filled_with(ABSENT);
    uint32_t axes = long_axes(g);
    for (int i = 0; i < v->count; i++)
        if (conjunction_holds(&v->conditions[i].applies, &r))
            r.values[i] = (uint8_t)value_in(v, g, &v->conditions[i], axes);
    return r;
}

/* Drawing. It makes as many choices whatever they are, so that each keeps its place in the
 * sequence. */

typedef struct {
    chooser *choose;
    void *context;
    int64_t room; /* The factor by which the result may still grow. */
} drawing;

static bool draw_flag(const drawing *d, bool may_be_set)
{
    return d->choose(d->context, 1 + may_be_set);
}

static int64_t draw_length(drawing *d, bool is_needed, const int64_t ascending[], int64_t count)
{
    while (count > 1 && (!is_needed || ascending[count - 1] > d->room))
        count--;
    int64_t length = ascending[d->choose(d->context, count)];
    d->room /= length;
    return length;
}

static void draw_shape(drawing *d, int least_rank, geometry *g)
{
    static const int64_t ranks[] = {0, 1, 2, 3, 4, 5, 6, 8, 9, 12};
    static const int64_t rows[] = {1,    2,    3,    4,     7,     8,       9,      16,
                                   19,   24,   35,   64,    67,    128,     131,    320,
                                   1031, 4096, 4099, 65536, 66571, 1048576, 1048583};
    static const int64_t others[] = {1,   2,    3,    5,     16,    33,     131,
                                     521, 2200, 8200, 33000, 76000, 524400, 1048600};
    g->rank = (int)ranks[least_rank + d->choose(d->context, (int64_t)COUNT_OF(ranks) - least_rank)];
    /* The row, the axis before it and the first are free. The others have 2 and 3 in turn, or 1. */
    bool has_long_others = draw_flag(d, g->rank > 3);
    int64_t last = draw_length(d, g->rank > 0, rows, COUNT_OF(rows));
    int64_t second_last = draw_length(d, g->rank > 1, others, COUNT_OF(others));
    for (int axis = 1; axis < g->rank - 2; axis++) {
        g->shape[axis] = has_long_others && axis < 6 && d->room > 2 ? 2 + axis % 2 : 1;
        d->room /= g->shape[axis];
    }
    g->shape[0] = draw_length(d, g->rank > 2, others, COUNT_OF(others));
    g->shape[larger(0, g->rank - 2)] = second_last;
    g->shape[larger(0, g->rank - 1)] = last;
}

/* One of the ways to repeat an operand along some of the `allowed` axes. */
static uint32_t draw_broadcast(const drawing *d, uint32_t axes, uint32_t allowed)
{
    uint32_t first = lowest_bit(axes), last = highest_bit(axes), second = lowest_bit(axes - first);
    const uint32_t ways[] = {0,      axes,         axes - last,  last,         first,
                             second, axes - first, first | last, axes - second};
    uint32_t distinct[COUNT_OF(ways)] = {0};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        bool is_new = (ways[i] & ~allowed) == 0;
        for (int k = 0; k < count; k++)
            is_new &= distinct[k] != ways[i];
        if (is_new)
            distinct[count++] = ways[i];
    }
    return distinct[d->choose(d->context, count)];
}

/* The target goes last, and supplies whatever axes and rank the other tensors lack. */
static void draw_operands(const drawing *d, const vocabulary *v, geometry *g)
{
    uint32_t axes = long_axes(g), supplied = 0;
    bool has_full_rank = false,
         keeps_shape = g->form == OC_FORM_IN_PLACE || v->signature->keeps_shape;
    for (int turn = 1; turn <= v->operand_count; turn++) {
        int i = (v->signature->target + turn) % v->operand_count;
        struct operand_geometry *own = &g->operands[i];
        oc_role role = v->operands[i].role;
        bool is_target = i == v->signature->target;
        own->is_number = draw_flag(d, oc_may_be_number(role));
        bool is_free = oc_broadcasts(role) && !own->is_number && !(is_target && keeps_shape);
        own->broadcast = draw_broadcast(d, axes, !is_free ? 0 : is_target ? supplied : axes);
        uint32_t kept = axes & ~own->broadcast;
        int leading_ones = kept ? __builtin_ctz(kept) : g->rank;
        if (draw_flag(d, is_free && leading_ones > 0 && (!is_target || has_full_rank)))
            own->missing_axes = leading_ones;
        supplied |= is_free ? kept : 0;
        has_full_rank |= is_free && own->missing_axes == 0;
    }
}

static void draw_index(const drawing *d, const vocabulary *v, int64_t most, geometry *g)
{
    g->axis = (int)d->choose(d->context, smaller(g->rank, 4));
    g->axis += g->axis >= 2 && g->rank > 4 ? g->rank - 4 : 0;
    int64_t n = g->shape[g->axis];
    const int64_t counts[] = {1, 2, 3, 33, n / 9, 260, n / 2, n - n / 8 - 1, n};
    g->positions = larger(
        1, smaller(smaller(n, MOST_POSITIONS), counts[d->choose(d->context, COUNT_OF(counts))]));

    int64_t p = g->positions, room = smaller(MOST_POSITIONS, most / (geometry_count(g) / n));
    const int64_t lengths[] = {p, p + 1 + p / 2, 17 * p + 2, 257 * p, 65536 * p + 3};
    int64_t fitting =
        g->form == OC_FORM_GRADIENT && v->signature->driver == OC_DRIVER_GATHER ? 5 : 3;
    while (fitting > 1 && lengths[fitting - 1] > room)
        fitting--;
    g->index_length = lengths[d->choose(d->context, fitting)];
    g->repeats = (g->index_length + p - 1) / p;
    int index = oc_find_index(v->signature);
    g->operands[index].is_number =
        draw_flag(d, v->operands[index].has_second_form && g->index_length <= LONGEST_LIST);
}

geometry geometry_draw(const vocabulary *v, oc_form form, int64_t most, chooser *choose,
                       void *context)
{
    drawing d = {choose, context, most};
    geometry g = {.form = form, .axis = -1, .positions = -1};
    bool selects = oc_find_index(v->signature) >= 0;
    draw_shape(&d, selects, &g);
    draw_operands(&d, v, &g);
    if (selects)
        draw_index(&d, v, most, &g);
    return g;
}
