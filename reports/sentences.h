/* What the page and the summary both say in words. */
#ifndef REPORTS_SENTENCES_H
#define REPORTS_SENTENCES_H

#include "reports/runs.h"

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
