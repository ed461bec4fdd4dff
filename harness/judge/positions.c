/* The rule `positions`: of elements that tie, any may be named, but each only once. */
#include "harness/base/text.h"
#include "harness/cases/describe.h"
#include "harness/judge/compare.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t load(const view *v, const arena *memory, int64_t position)
{
    return element_load(v->type, arena_buffer(memory, v->buffer), view_offset(v, position));
}

static char *complaint(const output *o, int64_t position, int64_t named, const char *fault)
{
    int64_t coordinates[MAX_RANK];
    view_coordinates(&o->place, position, coordinates);
    text_builder text;
    describe_integers(text_begin(&text), coordinates, o->place.rank);
    json_auto_t *place = text_end(&text);
    return format("%s%s is %" PRId64 ", which %s", o->name, text_of(place), named, fault);
}

char *find_wrong_position(const test_call *c, const output *o, const arena *memory)
{
    const view *x = &c->arguments[0].tensor, *named = &o->place, *values = &o[-1].place;
    int64_t n = x->shape[o->axis], k = named->shape[o->axis], inner = 1;
    for (int axis = o->axis + 1; axis < x->rank; axis++)
        inner *= x->shape[axis];

    /* For each position, the last line that named it, from 1. */
    AUTO_FREE int64_t *named_by = allocate((size_t)n + 1, sizeof *named_by);
    for (int64_t i = 0; i < named->count; i++) {
        int64_t line = i / k, outer = line / inner;
        int64_t place = (outer * k + i % k) * inner + line % inner;
        int64_t at = element_integer(named->type, load(named, memory, place));
        if (at < 0 || at >= n)
            return complaint(o, place, at, "is outside the axis");
        if (named_by[at] == line + 1)
            return complaint(o, place, at, "is there twice");
        named_by[at] = line + 1;
        int64_t offset = view_offset(x, (outer * n + at) * inner + line % inner);
        if (!elements_match(x->type, RULE_VALUE, buffer_initial(&c->buffers[x->buffer], offset),
                            load(values, memory, place)))
            return complaint(o, place, at, "holds another value");
    }
    return NULL;
}
