/* A finished `check`, and the forms in which it is written out. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "harness/check/gate.h"

/* Why a case failed, if conditions explain it. */
typedef struct {
    const json_t *finding;
    conjunction when;
    bool is_within_clause;
} explanation;

typedef struct {
    const gate *gate;
    const test_case **cases; /* Those that have a verdict. */
    size_t count;
    json_t *document;          /* What --json writes. */
    json_t *entries;           /* Its "cases", in the order of `cases`, */
    explanation *explanations; /* as are these. */
    json_t *flaky;             /* As flaky_patterns() gives them, if the cases were repeated. */
    bool is_cut_short, has_lost_port, has_lost_output;
} check_run;

/* Runs the `own` cases on a port that is open on `memory`. They are one shard of the `selected`. */
check_run run_check(const gate *g, port *p, arena *memory, const test_case *const selected[],
                    const test_case *const own[]);
void check_run_release(check_run *run);

/* Sets each deviation's "group": its clause, or a higher one that it relies on and no case keeps.
 */
void group_by_clause(const check_run *run);

/* The document's "findings". A failure's "group" becomes the clause of its finding. */
json_t *find_causes(const check_run *run);

/* Core if the clause is not defined. */
int level_of_clause(const check_run *run, const char *clause);

/* Sets "reproduction" or "no_reproduction" in one case of each finding and known deviation. */
void add_reproductions(const check_run *run);

void print_last_line(FILE *stream, const check_run *run, bool passed);
void print_summary(FILE *stream, const check_run *run);

/* Parts of that: the differences from a baseline that fail nothing, and a count of all of them. */
void print_baseline_news(FILE *stream, const check_run *run);
void print_baseline_tally(FILE *stream, const check_run *run);

/* Where a baseline or a draft from this run is weaker than elsewhere. */
void print_flaky_patterns(FILE *stream, const check_run *run);

void print_junit(FILE *stream, const check_run *run);
void print_draft(FILE *stream, const check_run *run);

#endif
