/* An outcome says in a few words what a port did with a case, so that two runs can be compared:
 *
 *     pass                                   fail refused:TypeError
 *     crash                                  fail ok,accepted=5d0c6f1e9a3b7c24
 *
 * After "fail" comes a word for each call: "ok", or the cause, with the class of the exception or a
 * digest of what was wrong. Baselines store outcomes, so their form must never change. In a list,
 * outcomes stand between bars, and NULL is the empty list. */
#ifndef HARNESS_OUTCOME_H
#define HARNESS_OUTCOME_H

#include "harness/base/entry.h"
#include "harness/base/text.h"

#define BAR " | "

/* In the order of their names. A verdict that stands alone in an outcome counts as a cause. */
typedef enum {
    CAUSE_NONE,
    CAUSE_ACCEPTED,
    CAUSE_CRASH,
    CAUSE_DEVICE,
    CAUSE_DTYPE,
    CAUSE_FUNCTION,
    CAUSE_MEMORY,
    CAUSE_MISSING,
    CAUSE_PORT,
    CAUSE_REFUSED,
    CAUSE_SHAPE,
    CAUSE_STATE,
    CAUSE_STRAY,
    CAUSE_TIMEOUT,
    CAUSE_UNSUPPORTED,
    CAUSE_VALUE,
} failure_cause;

/* Ends with NULL. */
extern const char *const cause_names[];

/* A bit for each cause. */
typedef unsigned cause_set;

enum {
    /* The port died, hung, lost its device, or wrote where it must not. */
    UNSAFE_CAUSES = 1 << CAUSE_CRASH | 1 << CAUSE_TIMEOUT | 1 << CAUSE_DEVICE | 1 << CAUSE_STRAY,
    UNJUDGED_CAUSES = 1 << CAUSE_MISSING | 1 << CAUSE_UNSUPPORTED,
};

json_t *causes_as_text(cause_set causes, const char *separator);

/* The word for a call that failed, for the caller to free. */
char *outcome_word(failure_cause why, const char *exception_class, uint64_t digest);

/* Its words, between commas. */
const char *words_of(const char *outcome);

/* Of a word, an outcome or a list. A pass has none. */
cause_set causes_in(const char *outcomes);

bool outcome_is_valid(const char *outcome);

/* Whether it has a verdict on a call: it is not "unsupported" or "missing". */
bool outcome_is_judged(const char *outcome);

/* It is not the case's own result, but says that the case made a later one fail. */
bool outcome_is_spoiling(const char *outcome);

/* Whether it fails for no cause but those. A pass does not fail at all. */
bool has_only_causes(const char *outcome, cause_set allowed);

/* For the caller to free. */
char *outcome_without_digests(const char *outcome);

/* Whether they are equal but for their digests. */
bool outcomes_are_alike(const char *a, const char *b);

/* Keeps the list sorted, with each outcome once. The caller frees it. */
void add_outcome(char **list, const char *outcome);
bool lists_outcome(const char *list, const char *outcome);

/* For a case's JSON: a new reference to its "outcomes", or to the one that it implies. */
json_t *outcomes_in(const json_t *entry);
bool any_is_unsafe(const json_t *outcomes);

#endif
