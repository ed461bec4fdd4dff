/* Which cases or workloads a command is about. */
#ifndef HARNESS_SELECTION_H
#define HARNESS_SELECTION_H

#include "harness/cases/case_set.h"

enum {
    MOST_SHARDS = 1 << 20
};

typedef struct {
    json_t *filters, *excludes, *clauses; /* Arrays of strings. */
    json_t *typed_filters;                /* Each --filter: the globs that its braces stand for. */
    int level;                            /* The highest to take. */
    int shard, shard_count;               /* The shard counts from 1. */
    bool quick;
    bool is_typed; /* Some option has made it, other than --shard. */
} selection;

bool matches_any(const json_t *globs, const char *name);

/* Each of `typed` must match some case. An alternative in its braces need not, and gets a note. */
void refuse_idle_globs(const char *option, json_t *typed, const case_set *set);

/* Whether it takes every case. */
bool selection_is_whole(const selection *s);

/* By the filters and excludes alone. */
bool selection_has_name(const selection *s, const char *name);

/* By the excludes of the form +CLAUSE alone. */
bool selection_excludes_clause_of(const selection *s, const test_case *t);

/* A NULL-terminated list to free, of the cases of all shards. Selecting nothing is fatal, as is a
 * filter or clause that matches nothing: it is likely to be a mistake. */
const test_case **selection_apply(const selection *s, const case_set *set);

/* This shard's part of such a list, likewise. */
const test_case **selection_shard(const selection *s, const test_case *const all[]);

#endif
