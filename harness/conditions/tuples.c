#include "harness/conditions/tuples.h"

#include <stdlib.h>

tuple_set tuples_create(const vocabulary *v)
{
    tuple_set t = {.vocabulary = v};
    for (int i = 1; i < v->count; i++) {
        t.first_item[i] = t.item_count;
        t.item_count += v->conditions[i].value_count;
    }
    t.first_item[v->count] = t.item_count;
    t.huge = t.first_item[condition_for(v, OF_SIZE, -1)] + SIZE_HUGE;
    t.members = allocate(tuples_capacity(&t), sizeof *t.members);
    return t;
}

void tuples_release(tuple_set *t)
{
    free(t->members);
}

static size_t place_of(const tuple_set *t, int a, int b, int c)
{
    return ((size_t)a * (size_t)t->item_count + (size_t)b) * (size_t)t->item_count + (size_t)c;
}

static int condition_of(const tuple_set *t, int item)
{
    int found = 1;
    while (t->first_item[found + 1] <= item)
        found++;
    return found;
}

condition_row tuple_at(const tuple_set *t, size_t place)
{
    condition_row r = row_filled_with(UNSET);
    for (int i = 0; i < 3; i++, place /= (size_t)t->item_count) {
        int item = (int)(place % (size_t)t->item_count), found = condition_of(t, item);
        r.values[found] = (uint8_t)(item - t->first_item[found]);
    }
    return r;
}

int tuple_width(const tuple_set *t, size_t place)
{
    size_t count = (size_t)t->item_count;
    return place % count == place / count % count ? 2 : 3;
}

static int items_of(const tuple_set *t, const condition_row *r, int items[])
{
    int count = 0;
    for (int i = 1; i < t->vocabulary->count; i++)
        if (r->values[i] < ABSENT)
            items[count++] = t->first_item[i] + r->values[i];
    return count;
}

static void set_members(tuple_set *t, const condition_row *r, bool is_member, int most_width)
{
    int items[MOST_CONDITIONS], count = items_of(t, r, items);
    for (const int *a = items, *end = items + count; a < end; a++) {
        for (const int *b = a + 1; b < end; b++) {
            bool has_triples = most_width == 3 && *a != t->huge && *b != t->huge;
            for (const int *c = b; c < (has_triples ? end : b + 1); c++) {
                bool *member = &t->members[place_of(t, *a, *b, *c)];
                if (c > b && *c == t->huge)
                    continue;
                t->sizes[2 + (c > b)] += (size_t)(is_member - *member);
                *member = is_member;
            }
        }
    }
}

void tuples_add(tuple_set *t, const condition_row *r)
{
    set_members(t, r, true, 3);
}

void tuples_remove(tuple_set *t, const condition_row *r)
{
    set_members(t, r, false, 3);
}

static int tuples_with_item(const tuple_set *t, const int items[], int count, int own)
{
    int found = 0;
    for (int i = 0; i < count; i++) {
        for (int k = i; i != own && k < count; k++) {
            /* With k == i, it is a pair. */
            int low = items[smaller(i, own)], high = items[larger(k, own)];
            int middle = k == i ? high : items[own < i ? i : own < k ? own : k];
            found += k != own && t->members[place_of(t, low, middle, high)];
        }
    }
    return found;
}

int tuples_in_row(const tuple_set *t, const condition_row *r, int with_condition)
{
    int items[MOST_CONDITIONS] = {0}, count = items_of(t, r, items), found = 0;
    if (with_condition >= 0) {
        while (found < count && items[found] < t->first_item[with_condition])
            found++;
        return tuples_with_item(t, items, count, found);
    }
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            for (int c = b; c < count; c++)
                found += t->members[place_of(t, items[a], items[b], items[c])];
    return found;
}

static bool is_worth_a_search(const tuple_set *t, int a, int b, int c)
{
    if (b == c)
        return condition_of(t, a) != condition_of(t, b);
    return a != t->huge && b != t->huge && c != t->huge && t->members[place_of(t, a, b, b)] &&
           t->members[place_of(t, a, c, c)] && t->members[place_of(t, b, c, c)];
}

tuple_set feasible_tuples(const space *s, int most_width)
{
    tuple_set t = tuples_create(s->vocabulary);
    uint64_t state = 0;
    for (int width = 2; width <= most_width; width++) {
        for (int a = 0; a < t.item_count; a++) {
            for (int b = a + 1; b < t.item_count; b++) {
                for (int c = b + (width == 3); c < (width == 3 ? t.item_count : b + 1); c++) {
                    size_t place = place_of(&t, a, b, c);
                    if (t.members[place] || !is_worth_a_search(&t, a, b, c))
                        continue;
                    condition_row r = tuple_at(&t, place);
                    if (space_complete(s, &r, &state))
                        set_members(&t, &r, true, most_width);
                }
            }
        }
    }
    return t;
}
