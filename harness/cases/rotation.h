/* How the calls that a benchmark repeats differ, so that the cache holds only what it would in use.
 */
#ifndef HARNESS_ROTATION_H
#define HARNESS_ROTATION_H

#include "harness/base/json.h"

typedef struct {
    int64_t copies, stride; /* Calls take turns among copies of the memory, `stride` bytes apart. */
    int64_t turns;          /* After each round of copies, one argument moves on by its own size, */
    int64_t index;          /* and this is its position. */
    bool chained;       /* A call's result is the first argument of the next call on that copy. */
    bool holds_results; /* One for each copy, so that results which a port allocates rotate too. */
} rotation;

static inline json_t *rotation_to_json(rotation r)
{
    return json_pack("{s:I, s:I, s:I, s:I, s:b, s:b}", "copies", (json_int_t)r.copies, "stride",
                     (json_int_t)r.stride, "turns", (json_int_t)r.turns, "index",
                     (json_int_t)r.index, "chained", r.chained, "holds_results", r.holds_results);
}

static inline rotation rotation_from_json(const json_t *json)
{
    return (rotation){larger(1, integer_at(json, "copies")),
                      integer_at(json, "stride"),
                      larger(1, integer_at(json, "turns")),
                      integer_at(json, "index"),
                      flag_at(json, "chained"),
                      flag_at(json, "holds_results")};
}

#endif
