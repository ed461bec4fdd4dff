/* The source of a random call's choices.
 *
 * A call is a function of its sequence of choices, and smaller choices make a simpler call. That is
 * how a failure is shrunk without knowing the operation. */
#ifndef HARNESS_CHOICES_H
#define HARNESS_CHOICES_H

#include "harness/base/random.h"

#include <stdbool.h>

enum {
    MOST_CHOICES = 512,
    SMALL_CHOICE = 24, /* A choice among more is a seed or a length. */
};

typedef struct {
    uint64_t state;
    bool replaying; /* They come from the list, and are 0 past its end. */
    int used, count;
    uint64_t list[MOST_CHOICES];
    int64_t limits[MOST_CHOICES];
} choices;

/* In [0, limit). It is a `chooser`, whose context is the choices. */
static inline int64_t choose_below(void *context, int64_t limit)
{
    choices *c = context;
    if (c->used == MOST_CHOICES)
        return 0;
    c->limits[c->used] = limit;
    uint64_t *choice = &c->list[c->used++];
    if (c->used > c->count) {
        *choice = c->replaying ? 0 : random_next(&c->state);
        c->count = c->used;
    }
    return (int64_t)(*choice %= (uint64_t)(limit > 1 ? limit : 1));
}

/* The highest choice stands for true, so that shrinking makes it false. */
static inline bool one_in(choices *c, int64_t times)
{
    return choose_below(c, times) == times - 1;
}

#endif
