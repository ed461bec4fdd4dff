#include "harness/conditions/covering.h"

#include "harness/base/random.h"
#include "harness/conditions/conjunction.h"
#include "harness/conditions/tuples.h"

#include <stdlib.h>

enum {
    CANDIDATES = 6,
    SHAPES_PER_CANDIDATE = 60,
    IMPROVING_ROUNDS = 2,
    COSTLY = 60000, /* A row of this cost must cover twice as much as a small one. */
};

typedef struct {
    space *space;
    tuple_set wanted, covered;
    uint64_t state;
    uint64_t *agreeing; /* The classes that agree with the tuple that the next row must have. */
} search;

typedef struct {
    condition_row conditions;
    const shape_class *shapes;
    double worth;
} candidate;

static double worth_of(const search *s, const condition_row *r, const shape_class *shapes)
{
    return tuples_in_row(&s->wanted, r, -1) / (1 + (double)shapes->smallest.cost / COSTLY);
}

/* Gives one condition the value that covers most, among those that the others allow. */
static void improve_value(search *s, condition_row *r, int position)
{
    unsigned allowed = allowed_values(s->space->vocabulary, &s->space->forbidden, r, position);
    int64_t best = -1;
    uint8_t chosen = r->values[position];
    for (r->values[position] = 0; allowed >> r->values[position]; r->values[position]++) {
        if (!(allowed >> r->values[position] & 1))
            continue;
        int64_t gain = 16 * tuples_in_row(&s->wanted, r, position) + random_below(&s->state, 16);
        chosen = gain > best ? r->values[position] : chosen;
        best = larger(best, gain);
    }
    r->values[position] = chosen;
}

/* Tries other shapes under the same values of the remaining conditions. */
static void improve_shapes(search *s, const condition_row *seed, candidate *c)
{
    const vocabulary *v = s->space->vocabulary;
    c->worth = worth_of(s, &c->conditions, c->shapes);
    for (int tried = 0, drawn = 0; tried < SHAPES_PER_CANDIDATE && drawn < 5 * SHAPES_PER_CANDIDATE;
         drawn++) {
        size_t start = (size_t)random_below(&s->state, (int64_t)s->space->count);
        const shape_class *other =
            &s->space->classes[space_next_class(s->space, s->agreeing, start)];
        condition_row r = *seed;
        if (!merge_conditions(v, &other->conditions, &r))
            continue;
        for (int i = 0; i < v->count; i++) {
            uint8_t old = c->conditions.values[i];
            r.values[i] = r.values[i] != UNSET ? r.values[i] : old == ABSENT ? 0 : old;
        }
        if (first_that_holds(&s->space->forbidden, &r))
            continue;
        tried++;
        double worth = worth_of(s, &r, other);
        if (worth > c->worth)
            *c = (candidate){r, other, worth};
    }
}

static candidate best_row_with(search *s, const condition_row *seed)
{
    const vocabulary *v = s->space->vocabulary;
    candidate best = {0};
    space_find_classes(s->space, seed, s->agreeing);
    for (int i = 0; i < CANDIDATES; i++) {
        candidate c = {.conditions = *seed};
        c.shapes = space_complete(s->space, &c.conditions, &s->state);
        for (int round = 0; round < IMPROVING_ROUNDS; round++) {
            improve_shapes(s, seed, &c);
            for (int k = 0; k < v->count; k++)
                if (seed->values[k] == UNSET && c.shapes->conditions.values[k] == UNSET)
                    improve_value(s, &c.conditions, k);
        }
        c.worth = worth_of(s, &c.conditions, c.shapes);
        best = c.worth > best.worth ? c : best;
    }
    return best;
}

static void cover_stage(FILE *stream, search *s, int width)
{
    s->wanted = feasible_tuples(s->space, width);
    size_t capacity = tuples_capacity(&s->wanted);
    for (size_t place = 0; place < capacity; place++)
        s->wanted.members[place] &= !s->covered.members[place];
    /* A prime step visits each place once, and spreads the seeds over the conditions. */
    for (size_t i = 0; i < capacity; i++) {
        size_t place = i * 1000003 % capacity;
        if (!s->wanted.members[place])
            continue;
        condition_row seed = tuple_at(&s->wanted, place);
        candidate c = best_row_with(s, &seed);
        tuples_remove(&s->wanted, &c.conditions);
        tuples_add(&s->covered, &c.conditions);
        recipe r = {.conditions = c.conditions,
                    .geometry = space_geometry(s->space, width == 2 ? &c.shapes->smallest
                                                                    : &c.shapes->varied)};
        recipe_print(stream, s->space->vocabulary, &r, width == 2);
    }
    tuples_release(&s->wanted);
}

static void cover_without_views(FILE *stream, search *s, int width)
{
    int count = s->space->forbidden.count;
    add_rules_from_level(&s->space->forbidden, &s->space->vocabulary->views, LEVEL_CORE);
    cover_stage(stream, s, width);
    s->space->forbidden.count = count;
}

/* A row says nothing of a port that breaks a higher clause in it, or cannot be asked it, and little
 * if its result may equal its input. So each tuple goes into the plainest row that can have it. */
void print_covering_array(FILE *stream, const vocabulary *v, oc_form form)
{
    search s = {.space = space_create(v, form), .covered = tuples_create(v)};
    s.agreeing = allocate(s.space->words, sizeof *s.agreeing);
    for (int width = 2; width <= 3; width++) {
        for (clause_level level = LEVEL_CORE; level <= LEVEL_STRICT; level++) {
            s.space->forbidden = v->infeasible;
            add_rules_from_level(&s.space->forbidden, &v->relies, level + 1);
            add_rules_from_level(&s.space->forbidden, &v->slow, LEVEL_CORE);
            int count = s.space->forbidden.count;
            add_rules_from_level(&s.space->forbidden, &v->unusual, LEVEL_CORE);
            add_rules_from_level(&s.space->forbidden, &v->unchanging, LEVEL_CORE);
            /* A framework without views has no in-place forms either. */
            if (form != OC_FORM_IN_PLACE && (width == 2 || level == LEVEL_CORE))
                cover_without_views(stream, &s, width);
            cover_stage(stream, &s, width);
            s.space->forbidden.count = count;
            cover_stage(stream, &s, width);
        }
        s.space->forbidden = v->infeasible;
        if (v->slow.count > 0)
            cover_stage(stream, &s, width);
    }
    tuples_release(&s.covered);
    free(s.agreeing);
    space_free(s.space);
}
