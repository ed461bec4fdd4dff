/* The runs that a report is about, and what is said of them. */
#ifndef REPORTS_RUNS_H
#define REPORTS_RUNS_H

#include "harness/base/entry.h"

enum {
    MOST_RUNS = 32 /* Of each kind, and ports in all. */
};

typedef struct {
    json_t *checks;  /* With shards merged. Each gains "label", and "missing_shards" if any are. */
    json_t *benches; /* Kept apart, because times compare only within one run. */
    json_t *ports;   /* name or label: a number that fixes its colour */
} runs;

/* A file that is not the JSON of check or bench is fatal. */
runs runs_load(char *const paths[], int count);
void runs_release(runs *r);

/* It was stopped early, or a shard of it is missing. */
bool is_incomplete(const json_t *run);

/* Sentences on all that a reader must know of a check and cannot see in its tallies. */
json_t *warnings_about(const json_t *check);

typedef enum {
    PASSED,
    KNOWN,
    FAILED,
    UNSUPPORTED,
    STANDING_COUNT,
} standing;

/* Its name in the style sheet, the mark that tells it apart without colour, and its legend. */
extern const struct standing_look {
    const char *name, *mark, *meaning;
} standings[STANDING_COUNT];

standing standing_of(const json_t *entry);

/* How many of a check's cases have each standing, among those whose `key` is `value` and whose
 * level is `level`. NULL stands for any. */
typedef struct {
    int64_t counts[STANDING_COUNT], total;
    int64_t core[STANDING_COUNT]; /* Those of that level. */
} tally;

void tally_add(tally *t, const json_t *entry);
tally tally_cases(const json_t *check, const char *key, const char *value, const char *level);

/* The distinct values of `key` in the items of each run's `list`, as the keys of an object. */
json_t *distinct_values(const json_t *some_runs, const char *list, const char *key);

/* The example for a clause, or NULL. A failure comes before a known deviation. */
const json_t *smallest_deviation(const json_t *check, const char *clause);

/* "PASS", "FAIL", or "INCOMPLETE" if nothing failed but a shard is missing. */
const char *answer_word(const json_t *check);

/* The rest of that sentence: the port, its version, and its findings. */
json_t *answer_sentence(const json_t *check);

/* An array of sentences on what a check or a benchmark did not cover, or was not made for. */
json_t *caveats_about(const json_t *run);

/* An array of sentences that sum up a benchmark. */
json_t *speed_headlines(const json_t *bench);

/* What a case did, and how to run it again, in lines. */
json_t *case_details(const json_t *entry);

/* Why an example has no program. */
json_t *no_reproduction_sentence(const json_t *entry);

#endif
