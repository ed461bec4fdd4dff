/* What a port can do at all. The answers are about the whole selection, and so are the same in
 * every shard. */
#ifndef HARNESS_SUPPORT_H
#define HARNESS_SUPPORT_H

#include "harness/check/gate.h"

typedef struct {
    const gate *gate;
    port *port;
    arena *memory;
    const test_case *const *selected; /* Of all shards. */
    json_t *absent;                   /* {function: true} */
} support;

/* What the case needs and the port cannot be given, or NULL. */
const char *obstacle(const support *s, const test_case *t);

/* Adds to `absent` the selected functions that the port says it lacks. */
void ask_for_functions(const support *s);

/* Whether any small case of the function can be judged. */
bool supports_some_of(const support *s, const char *function);

/* A C port answers "unsupported" for a function that it lacks, as it does for a dtype. So it is
 * shown the small cases of each selected function, unless that is one of the keys of `supported`.
 */
void probe_functions(const support *s, const json_t *supported);

/* An array of the selected operations that the port's OPERATIONS list, and of which no case is
 * judged. `entries` are this shard's. */
json_t *unjudged_operations(const support *s, const json_t *entries);

#endif
