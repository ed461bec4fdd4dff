#include "harness/conditions/space.h"

#include "harness/base/digest.h"
#include "harness/conditions/conjunction.h"

#include <stdlib.h>

enum {
    MOST_ELEMENTS = 1200000,
    MOST_DRAWS = 64,
    SLOTS = 1 << 18,
    INDEX_WEIGHT = 50, /* An index is stored whole, and other operands as a short pattern. */
    CHEAP = 2000,      /* Below this many elements, a call's time does not depend on them. */
};

/* Goes through every sequence of choices, as an odometer does. */
typedef struct {
    int64_t choices[MOST_DRAWS], limits[MOST_DRAWS];
    int used;
} odometer;

static int64_t read_odometer(void *context, int64_t limit)
{
    odometer *o = context;
    o->limits[o->used] = limit;
    return o->choices[o->used++];
}

static bool advance(odometer *o)
{
    int last = o->used - 1;
    while (last >= 0 && ++o->choices[last] == o->limits[last])
        o->choices[last--] = 0;
    o->used = 0;
    return last >= 0;
}

static shape_class *class_for(space *s, size_t slots[], const condition_row *conditions)
{
    uint64_t hash = 0, words[MOST_CONDITIONS / 8];
    memcpy(words, conditions, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        digest_add(&hash, words[i]);
    size_t *slot;
    while (*(slot = &slots[hash++ % SLOTS]))
        if (memcmp(&s->classes[*slot - 1].conditions, conditions, sizeof *conditions) == 0)
            return &s->classes[*slot - 1];
    if (s->count == SLOTS / 2)
        die("%s has too many classes of shapes", s->vocabulary->signature->names[0]);
    if ((s->count & (s->count - 1)) == 0)
        s->classes = reallocate(s->classes, 2 * s->count + 1, sizeof *s->classes);
    s->classes[s->count] =
        (shape_class){.conditions = *conditions, .cost = INT64_MAX, .varied_cost = INT64_MAX};
    *slot = ++s->count;
    return &s->classes[s->count - 1];
}

space *space_create(const vocabulary *v, call_form form)
{
    space *s = allocate(1, sizeof *s);
    s->vocabulary = v;
    s->forbidden = v->infeasible;
    size_t *slots = allocate(SLOTS, sizeof *slots);
    uint64_t state = 0;
    odometer o = {0};
    do {
        geometry g = geometry_draw(v, form, MOST_ELEMENTS, read_odometer, &o);
        condition_row conditions = geometry_conditions(v, &g);
        shape_class *found = class_for(s, slots, &conditions);
        int64_t cost = geometry_count(&g) + INDEX_WEIGHT * larger(0, g.positions);
        int64_t varied_cost = (cost + CHEAP) * (1000 + random_below(&state, 1000));
        if (cost < found->cost) {
            found->cost = cost;
            found->smallest = g;
        }
        if (varied_cost < found->varied_cost) {
            found->varied_cost = varied_cost;
            found->varied = g;
        }
    } while (advance(&o));
    free(slots);
    return s;
}

void space_free(space *s)
{
    free(s->classes);
    free(s);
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
    size_t start = (size_t)random_below(state, (int64_t)s->count);
    for (size_t i = 0; i < s->count; i++) {
        const shape_class *each = &s->classes[(start + i) % s->count];
        condition_row whole = *r;
        if (merge_conditions(s->vocabulary, &each->conditions, &whole) &&
            !first_that_holds(&s->forbidden, &whole) &&
            complete_row(s->vocabulary, &s->forbidden, &whole, at_random, state)) {
            *r = whole;
            return each;
        }
    }
    return NULL;
}
