/* What is wrong with a check as a whole, beside its cases. Each such problem fails the run. */
#ifndef HARNESS_PROBLEMS_H
#define HARNESS_PROBLEMS_H

#include "harness/base/entry.h"

/* An array of {"kind", "message"}, from the JSON of a check. The kinds are "expectations" for a
 * line of them that has nothing to say, "partial", "nothing-judged", "unjudged" for a listed
 * operation, and "stalls" where shards had one each. */
json_t *problems_of(const json_t *check);

/* A port's own failure to make the call tells nothing of the operation. Nor does a refusal that the
 * expectations take for a lack of support. */
bool was_judged(const json_t *entry);
bool has_judged_nothing(const json_t *check);

/* The timeouts that did not come back. */
size_t count_stalls(const json_t *check);

/* A sentence if the expectations were made for another version of the port, else NULL. That is no
 * problem, but may explain some. */
json_t *version_note(const json_t *check);
void print_other_version(FILE *stream, const json_t *check);

/* Why a run must judge an operation, as the start of a sentence. */
static inline const char *promise_of(bool is_users)
{
    return is_users ? "--operations declares" : "OPERATIONS lists";
}

#endif
