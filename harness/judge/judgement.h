/* What a port did with a call, with a case, or with all the attempts at a case. */
#ifndef HARNESS_JUDGEMENT_H
#define HARNESS_JUDGEMENT_H

#include "harness/base/symptom.h"
#include "harness/cases/call.h"
#include "harness/judge/margin.h"
#include "harness/judge/outcome.h"

/* The gravest is last. */
typedef enum {
    VERDICT_NONE, /* Nothing has been judged. */
    VERDICT_PASS,
    VERDICT_UNSUPPORTED,
    VERDICT_NO_ROOM, /* The call was not made, */
    VERDICT_MISSING,
    VERDICT_FAIL,
    VERDICT_TIMEOUT,
    VERDICT_CRASH,
    VERDICT_STOPPED, /* nor was this one. */
} verdict_kind;

/* In that order, and ending with NULL. */
extern const char *const verdict_words[];

/* It owns `message`, `outcome`, `evidence` and `errors`. A pointer that does not apply is NULL. */
typedef struct {
    verdict_kind verdict;
    failure_cause cause; /* Of VERDICT_FAIL. */
    const char *breaks;  /* A general clause, if nothing else is wrong. */
    char *message;
    char *outcome;     /* A call's word, a case's outcome, or the list of those of all attempts. */
    json_t *evidence;  /* Only to be shown: "call", "element", "exception", "stderr", "accuracy". */
    bool is_absent;    /* The port lacks the whole function. */
    bool has_overrun;  /* It wrote outside every buffer. */
    symptoms symptoms; /* Of all that is wrong. */
    margin margins[BOUND_COUNT];

    /* Of a case. */
    json_t *errors;       /* Of a sweep. */
    int call_number;      /* From 1, if one of several calls failed. */
    bool is_in_twin;      /* That call is the valid twin of the last one. */
    bool was_let_through; /* A bad call was not refused, and may have done unseen damage. */

    /* Of all attempts. */
    bool is_intermittent;
    const char *victim; /* The id of a later case that it spoils. */
    const char *stall;  /* The message of a timeout that did not come back. */
} judgement;

judgement judgement_copy(const judgement *j);

/* Leaves it with VERDICT_NONE. */
void judgement_release(judgement *j);

/* The old message may be an argument. */
void set_message(judgement *j, const char *template, ...) PRINTF_LIKE(2);

/* Its members of a case in docs/formats.md, as print_entry() takes them. */
json_t *judgement_to_json(const judgement *j);

/* With those of a failure that is not about elements. */
symptoms symptoms_of(const judgement *j);

/* The name of the main one, or NULL. */
const char *symptom_of(const judgement *j);

bool is_graver(const judgement *a, const judgement *b);

/* The port did wrong. */
static inline bool has_failed(const judgement *j)
{
    return j->verdict >= VERDICT_FAIL && j->verdict <= VERDICT_CRASH;
}

static inline bool is_only_less_accurate(const judgement *j)
{
    return j->breaks && equal(j->breaks, ACCURACY_CLAUSE);
}

static inline bool was_completed(const judgement *j)
{
    return j->verdict != VERDICT_STOPPED && j->verdict != VERDICT_NO_ROOM;
}

/* The process is gone, or of no more use. */
static inline bool is_fatal(const judgement *j)
{
    return j->verdict == VERDICT_CRASH || j->verdict == VERDICT_TIMEOUT ||
           j->cause == CAUSE_DEVICE || j->has_overrun;
}

#endif
