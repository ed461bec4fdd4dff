/* A case's judgement, held against what the user has asked. The gate makes it. */
#ifndef HARNESS_RULING_H
#define HARNESS_RULING_H

#include "harness/cases/case.h"
#include "harness/judge/judgement.h"

/* Of a line of the expectations, or else of the baseline. */
typedef enum {
    KIND_NONE,
    KIND_BROKEN,
    KIND_BUG,
    KIND_CRASH,
    KIND_DIFFERS,
    KIND_FLAKY,
    KIND_SPOILS,
    KIND_UNSUPPORTED,
    KIND_BASELINE,
} line_kind;

/* Ends with NULL. */
extern const char *const kind_names[];

/* The line that lists a case. */
typedef struct {
    line_kind kind;
    int number;
    const char *file, *reason;
} listing;

/* How a case differs from the baseline. */
typedef enum {
    CHANGE_NONE,
    CHANGE_NEW,
    CHANGE_CHANGED,
    CHANGE_LOST,
    CHANGE_FIXED,
    CHANGE_GAINED,
    CHANGE_FLAKY,
    CHANGE_COUNT,
} baseline_change;

/* It owns nothing. */
typedef struct {
    const test_case *test;
    judgement judged; /* A pass if it only breaks a general clause above --level. */
    int level;
    const char *obstacle; /* What the port cannot be given, if it was not asked. */
    bool is_required;     /* It is unsupported, and must not be. */
    listing listed;
    baseline_change change;
    const char *was;   /* The baseline's outcomes. */
    const char *group; /* The clause that a deviation is shown under. */
} ruling;

/* It makes the exit status 1, as fails_run() says of its JSON. */
static inline bool is_against_port(const ruling *r)
{
    if (r->listed.kind)
        return r->judged.verdict == VERDICT_PASS;
    return has_failed(&r->judged) || r->judged.verdict == VERDICT_MISSING ||
           (r->judged.verdict == VERDICT_UNSUPPORTED && r->is_required);
}

#endif
