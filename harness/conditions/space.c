#include "harness/conditions/space.h"

#include "harness/base/digest.h"
#include "harness/conditions/conjunction.h"

#include <stdlib.h>

enum {
    MOST_ELEMENTS = 1200000,
    MOST_COUNTED = 1 << 19,
    SLOTS = 1 << 21,
    INDEX_WEIGHT = 50, /* An index is stored whole, and other operands as a short pattern. */
    CHEAP = 2000,      /* Below this many elements, a call's time does not depend on them. */
};

/* Goes through every sequence of choices, as an odometer does. Where the choices so far have had
 * more than MOST_COUNTED outcomes, it makes the rest at random. */
typedef struct {
    int64_t choices[MOST_DRAWS], limits[MOST_DRAWS], outcomes;
    int used;
    uint64_t state;
    drawn_geometry drawn;
} odometer;

static int64_t read_odometer(void *context, int64_t limit)
{
    odometer *o = context;
    bool is_counted = (o->outcomes = (o->used ? o->outcomes : 1) * limit) <= MOST_COUNTED;
    o->limits[o->used] = is_counted ? limit : 1;
    int64_t choice = is_counted ? o->choices[o->used] : random_below(&o->state, limit);
    o->drawn.choices[o->used++] = (uint8_t)choice;
    return choice;
}

static int64_t replay(void *context, int64_t limit)
{
    (void)limit;
    return *(*(const uint8_t **)context)++;
}

geometry space_geometry(const space *s, const drawn_geometry *drawn)
{
    return geometry_draw(s->vocabulary, s->form, MOST_ELEMENTS, replay,
                         &(const uint8_t *){drawn->choices});
}

static bool advance(odometer *o)
{
    int last = o->used - 1;
    while (last >= 0 && ++o->choices[last] == o->limits[last])
        o->choices[last--] = 0;
    o->used = 0;
    return last >= 0;
}

static shape_class *class_for(space *s, uint32_t slots[], const condition_row *conditions)
{
    uint64_t hash = 0, words[MOST_CONDITIONS / 8];
    memcpy(words, conditions, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        digest_add(&hash, words[i]);
    uint32_t *slot;
    while (*(slot = &slots[hash++ % SLOTS]))
        if (memcmp(&s->classes[*slot - 1].conditions, conditions, sizeof *conditions) == 0)
            return &s->classes[*slot - 1];
    if (s->count == SLOTS / 2)
        die("%s has too many classes of shapes", s->vocabulary->signature->names[0]);
    if ((s->count & (s->count - 1)) == 0)
        s->classes = reallocate(s->classes, 2 * s->count + 1, sizeof *s->classes);
    s->classes[s->count] = (shape_class){
        .conditions = *conditions, .smallest.cost = INT64_MAX, .varied.cost = INT64_MAX};
    *slot = (uint32_t)++s->count;
    return &s->classes[s->count - 1];
}

static int64_t cost_of(const vocabulary *v, const geometry *g)
{
    int64_t count = geometry_count(g);
    if (g->axis < 0)
        return count;
    bool is_fill = operand_with_role(v, OC_ROLE_VALUE) >= 0;
    return count + (INDEX_WEIGHT + (is_fill ? 0 : count / g->shape[g->axis])) * g->index_length;
}

static uint64_t *having(const space *s, int position, int value)
{
    return s->having + (size_t)(position * UNSET + value) * s->words;
}

static void index_classes(space *s)
{
    s->words = s->count / 64 + 1;
    s->having = allocate((size_t)MOST_CONDITIONS * UNSET * s->words, sizeof *s->having);
    for (size_t k = 0; k < s->count; k++) {
        for (int i = 0; i < s->vocabulary->count; i++) {
            int own = s->classes[k].conditions.values[i];
            for (int value = 0; value < UNSET; value++)
                having(s, i, value)[k / 64] |= (uint64_t)(own == value || own == UNSET) << k % 64;
        }
    }
}

space *space_create(const vocabulary *v, oc_form form)
{
    space *s = allocate(1, sizeof *s);
    *s = (space){v, form, .forbidden = v->infeasible};
    uint32_t *slots = allocate(SLOTS, sizeof *slots);
    odometer o = {0};
    do {
        geometry g = geometry_draw(v, form, MOST_ELEMENTS, read_odometer, &o);
        condition_row conditions = geometry_conditions(v, &g);
        shape_class *found = class_for(s, slots, &conditions);
        o.drawn.cost = cost_of(v, &g);
        if (o.drawn.cost < found->smallest.cost)
            found->smallest = o.drawn;
        o.drawn.cost = (o.drawn.cost + CHEAP) * (1000 + random_below(&o.state, 1000));
        if (o.drawn.cost < found->varied.cost)
            found->varied = o.drawn;
    } while (advance(&o));
    free(slots);
    index_classes(s);
    return s;
}

void space_free(space *s)
{
    free(s->classes);
    free(s->having);
    free(s);
}

/* Also leaves out the classes that would make a rule hold, if one of their values is enough. */
bool space_find_classes(const space *s, const condition_row *r, uint64_t bits[])
{
    const vocabulary *v = s->vocabulary;
    condition_row own = *r;
    memcpy(bits, having(s, 0, (int)s->form), s->words * sizeof *bits);
    for (int i = 1; i < v->count; i++) {
        const uint64_t *with = having(s, i, r->values[i] % UNSET);
        for (size_t word = 0; r->values[i] != UNSET && word < s->words; word++)
            bits[word] &= with[word];
        if (r->values[i] != UNSET || !is_geometric(&v->conditions[i]))
            continue;
        unsigned allowed = allowed_values(v, &s->forbidden, &own, i);
        for (int value = 0; value < v->conditions[i].value_count; value++)
            for (size_t word = 0; !(allowed >> value & 1) && word < s->words; word++)
                bits[word] &= ~having(s, i, value)[word];
    }
    uint64_t any = 0;
    for (size_t word = 0; word < s->words; word++)
        any |= bits[word];
    return any;
}

size_t space_next_class(const space *s, const uint64_t bits[], size_t start)
{
    size_t word = start / 64;
    uint64_t rest = bits[word] >> start % 64 << start % 64;
    while (!rest)
        rest = bits[word = (word + 1) % s->words];
    return 64 * word + (size_t)__builtin_ctzll(rest);
}

bool merge_conditions(const vocabulary *v, const condition_row *from, condition_row *into)
{
    for (int i = 0; i < v->count; i++)
        if (into->values[i] != UNSET && from->values[i] != UNSET &&
            from->values[i] != into->values[i])
            return false;
    for (int i = 0; i < v->count; i++)
        into->values[i] = from->values[i] == UNSET ? into->values[i] : from->values[i];
    return true;
}

unsigned allowed_values(const vocabulary *v, const rule_list *forbidden, condition_row *r,
                        int position)
{
    unsigned allowed = (1U << v->conditions[position].value_count) - 1;
    for (const struct rule *each = forbidden->rules; each < forbidden->rules + forbidden->count;
         each++) {
        unsigned barred = ~0U;
        for (const struct term *t = each->when.terms;
             barred && t < each->when.terms + each->when.count; t++)
            barred &= t->condition == position ? t->values : term_holds(*t, r) ? ~0U : 0;
        allowed &= ~barred;
    }
    return allowed;
}

uint8_t nth_value(unsigned allowed, int n)
{
    for (n %= __builtin_popcount(allowed); n > 0; n--)
        allowed &= allowed - 1;
    return (uint8_t)__builtin_ctz(allowed);
}

/* The condition with the fewest choices left goes first, so that a dead end shows at once. */
bool complete_row(const vocabulary *v, const rule_list *forbidden, condition_row *r,
                  chooser *choose, void *context)
{
    int next = -1;
    unsigned choices = ~0U;
    for (int i = 0; choices && i < v->count; i++) {
        unsigned allowed = r->values[i] == UNSET ? allowed_values(v, forbidden, r, i) : ~0U;
        if (__builtin_popcount(allowed) < __builtin_popcount(choices)) {
            next = i;
            choices = allowed;
        }
    }
    if (next < 0)
        return !first_that_holds(forbidden, r);
    while (choices) {
        r->values[next] = nth_value(choices, (int)choose(context, __builtin_popcount(choices)));
        choices &= ~(1U << r->values[next]);
        if (complete_row(v, forbidden, r, choose, context))
            return true;
    }
    r->values[next] = UNSET;
    return false;
}

static int64_t at_random(void *state, int64_t limit)
{
    return random_below(state, limit);
}

/* A quick test, with the shapes left open, that spares a search through all the classes. */
static bool may_be_feasible(const space *s, condition_row r, uint64_t *state)
{
    const vocabulary *v = s->vocabulary;
    for (int i = 0; i < v->count; i++)
        if (r.values[i] == UNSET &&
            (is_geometric(&v->conditions[i]) || v->conditions[i].applies.count > 0))
            r.values[i] = ABSENT;
    return complete_row(v, &s->forbidden, &r, at_random, state);
}

const shape_class *space_complete(const space *s, condition_row *r, uint64_t *state)
{
    if (!may_be_feasible(s, *r, state))
        return NULL;
    uint64_t *bits = allocate(s->words, sizeof *bits);
    const shape_class *found = NULL;
    if (space_find_classes(s, r, bits)) {
        size_t first = space_next_class(s, bits, (size_t)random_below(state, (int64_t)s->count)),
               k = first;
        do {
            condition_row whole = *r;
            if (merge_conditions(s->vocabulary, &s->classes[k].conditions, &whole) &&
                !first_that_holds(&s->forbidden, &whole) &&
                complete_row(s->vocabulary, &s->forbidden, &whole, at_random, state)) {
                *r = whole;
                found = &s->classes[k];
            }
        } while (!found && (k = space_next_class(s, bits, k + 1)) != first);
    }
    free(bits);
    return found;
}
