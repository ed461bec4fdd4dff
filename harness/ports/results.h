/* A results file: the outcomes of a port that ran somewhere else. A malformed one is fatal. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "harness/cases/case_set.h"
#include "harness/ports/arena.h"

typedef struct results_file results_file;

results_file *results_open(const char *path, const case_set *cases);
void results_close(results_file *file);

/* An array of the names of the case files that it was made from. */
json_t *results_sources(const char *path);

/* What a worker would reply to "open". */
json_t *results_facts(const results_file *file);

/* Does to the memory what the call did, and returns what a worker would reply to "run". */
json_t *results_replay(const results_file *file, const char *id, size_t position,
                       const test_call *c, const arena *memory);

#endif
